import pytest


@pytest.fixture
def person(votes, visitor):
    votes("aab")
    return visitor()


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:8642", 200),
        ("localhost:9000", 200),
        ("[::1]:8642", 200),
        ("site.example", 403),
        ("localhost.site.example:8642", 403),
        ("site.example@localhost", 403),
        ("[", 403),
    ],
)
def test_only_the_names_of_loopback_are_answered(person, host, status):
    page = person.client.get("/item?id=i1", headers={"Host": host})
    assert (page.status_code, "Text 1" in page.text) == (status, status == 200)


@pytest.mark.parametrize(
    "sent",
    [
        {"token": ""},
        {"token": "wröng"},
        {"headers": {"Origin": "https://site.example"}},
        {"headers": {"Origin": "http://localhost:1"}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Sec-Fetch-Site": "same-site"}},
    ],
)
def test_a_write_from_anywhere_but_the_page_is_refused(person, corpus, sent):
    page = person.get("/")
    assert person.send(page, "/decide", choice="b", **sent).status_code == 403
    assert not corpus.truth.explain("i1").manual
    person.send(page, "/decide", choice="b", headers={"Origin": "http://localhost"})
    assert corpus.truth.explain("i1").label == "b"


def test_the_page_cannot_be_framed_or_load_from_elsewhere(person):
    policy = person.get("/").headers["Content-Security-Policy"]
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
