import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from corpusmith import Corpus
from corpusmith.store.database import Store
from corpusmith.store.engine import address

pytestmark = pytest.mark.file_store


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:s3cret@server:5/reviews",
        "postgres://me:s3c@r/et@server:5/reviews",
        "postgresql://me@server:5/reviews?password=s3cret",
    ],
)
def test_a_store_is_named_without_its_password(url):
    assert Store.display(url) == "postgresql://me@server:5/reviews"


@pytest.mark.parametrize(
    "url", ["mysql://me:s3cret@server/x", "postgresql://me:s3cret@server:port/x"]
)
def test_a_url_that_is_refused_is_not_repeated(cli, url):
    assert "s3cret" not in cli("status --db", url, code=2).err


def test_a_wrong_password_is_not_repeated(cli, new_database):
    url = new_database()
    wrong = url.replace(address(url).password, "s3cret")
    message = cli("status --db", wrong, code=1).err
    assert "authentication failed" in message
    assert "s3cret" not in message


def test_the_whole_job_gives_the_same_results_and_shows_no_password(
    cli, root, folder, new_database
):
    reviews, url = root / "corpora" / "reviews", new_database()
    results = {}
    for name, db in (("file", "corpus.db"), ("server", url)):
        lines = [
            f"import items {reviews}/items.csv",
            f"import annotations {reviews}/annotations.csv --layer sentiment",
            "agreement --by annotator",
            "adjudicate",
            "split create main --stratify sentiment --group source",
            f"release create v1 --split main --out {name}",
            f"score {reviews}/predictions/weak.csv --release v1 --part test",
            "status",
            "db check",
        ]
        results[name] = [cli(line, "--json", "--db", db) for line in lines]
    for at in (2, 3, 6):
        assert results["file"][at].json == results["server"][at].json
    assert (folder / "file/test.jsonl").read_bytes() == (folder / "server/test.jsonl").read_bytes()
    shown = json.dumps([(outcome.out, outcome.err) for outcome in results["server"]])
    written = "".join(path.read_text() for path in (folder / "server").iterdir())
    assert address(url).password not in shown + written


def test_writers_take_turns(write, new_database):
    url = new_database()
    files = [
        write(f"{n}.csv", "item,annotator,label\n" + "".join(f"{i},w{n},x\n" for i in range(200)))
        for n in range(8)
    ]
    Corpus.create(url).close()
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda file: Corpus.working_in(url, lambda c: c.imports.annotations(file)), files
            )
        )
    with Corpus.open(url) as corpus:
        assert (corpus.status().items, len(corpus.annotations())) == (200, 1600)


def test_a_text_that_postgresql_cannot_hold_is_refused_and_leaves_no_half_copy(
    cli, write, new_database
):
    url = new_database()
    cli("import items", write("i.jsonl", [{"item": "i", "text": "a\0b"}]))
    assert "U+0000" in cli("db copy", url, code=1).err
    assert "There is no store" in cli("status --db", url, code=1).err
