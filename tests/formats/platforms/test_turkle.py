"""Our batch and form in a real Turkle, on loopback, worked through in a browser.

Turkle needs an environment of its own. Point CORPUSMITH_TURKLE at that environment's Python.
"""

import json
import os
import shutil
import socket
import subprocess
import time

import pytest

PYTHON, CHROMIUM = os.environ.get("CORPUSMITH_TURKLE"), shutil.which("chromium")

pytestmark = pytest.mark.skipif(
    not (PYTHON and CHROMIUM),
    reason="needs chromium, and CORPUSMITH_TURKLE naming a Python that has turkle installed",
)

SETTINGS = """
SECRET_KEY, DEBUG, USE_TZ, TIME_ZONE = "test", True, True, "UTC"
ROOT_URLCONF, STATIC_URL, LOGIN_URL, LOGIN_REDIRECT_URL = "urls", "/static/", "login", "index"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "turkle.db"}}
DEFAULT_AUTO_FIELD, X_FRAME_OPTIONS = "django.db.models.AutoField", "SAMEORIGIN"
TURKLE_AUTO_ACCEPT_DEFAULT = False
INSTALLED_APPS = ["turkle", "guardian", "djaa_list_filter2", "rest_framework"] + [
    "rest_framework.authtoken"] + [f"django.contrib.{name}" for name in (
    "admin", "auth", "contenttypes", "humanize", "messages", "sessions", "staticfiles")]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend", "guardian.backends.ObjectPermissionBackend"]
TEMPLATES = [{
    "BACKEND": "django.template.backends.django.DjangoTemplates",
    "APP_DIRS": True,
    "OPTIONS": {"context_processors": [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "turkle.utils.turkle_vars",
    ]},
}]
"""
URLS = """
from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("django.contrib.auth.urls")),
    path("", include("turkle.urls")),
]
"""

AWKWARD = 'a "quoted" <b>&amp;</b> label'
# Each text, and the label, label set and number that the worker gives it.
WORK = {
    "<script>document.body.remove()</script> & <b>more</b>": (AWKWARD, ["x", "y|z"], 1.5),
    "${text1_2} and ${used_1} cost $5": ("plain", [], -2),
    "=1+1 🚀 naïve\nsecond line, 中文": ("plain", ["y|z"], 0),
}
CHECK = {"An ordinary sentence.": ("plain", ["x"], 3)}


@pytest.fixture
def turkle(tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "settings.py").write_text(SETTINGS)
    (site / "urls.py").write_text(URLS)
    django = [PYTHON, "-m", "django"]
    env = {"DJANGO_SETTINGS_MODULE": "settings", "DJANGO_SUPERUSER_PASSWORD": "test"}
    for line in ("migrate", "createsuperuser --noinput --username tester --email t@example.org"):
        subprocess.run([*django, *line.split()], cwd=site, env=env, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [*django, "runserver", "--noreload", f"127.0.0.1:{port}"]
    with subprocess.Popen(serve, cwd=site, env=env) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture
def page(turkle):
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(base_url=turkle)
        page.route(lambda url: not url.startswith(f"{turkle}/"), lambda route: route.abort())
        yield page
        browser.close()


def publish(page, folder):
    page.goto("/admin/login/")
    page.fill("#id_username", "tester")
    page.fill("#id_password", "test")
    page.click("[type=submit]")
    page.goto("/admin/turkle/project/add/")
    page.fill("#id_name", "Project")
    page.fill("#id_html_template", (folder / "batch.html").read_text(encoding="utf-8"))
    page.click("[name=_save]")
    page.wait_for_url("**/project/")
    page.goto("/admin/turkle/batch/add/?project=1")
    page.fill("#id_name", "Batch")
    page.set_input_files("#id_csv_file", folder / "batch.csv")
    page.get_by_role("button", name="Review Batch").click()
    page.wait_for_url("**/review/")
    page.get_by_text("Publish Batch").click()


def answer_a_hit(page):
    page.goto("/batch/1/accept_next_task/")
    form = page.frame_locator("iframe")
    form.locator("#submitButton").wait_for()
    for slot in form.locator(".cs-slot:visible").all():
        label, tags, number = (WORK | CHECK)[slot.locator(".cs-text").text_content()]
        for choice in (label, *tags):
            slot.get_by_label(choice, exact=True).check()
        slot.locator("[type=number]").fill(str(number))
    form.locator("#submitButton").click()
    page.wait_for_url(lambda url: "/assignment/" not in url)


def test_answers_given_in_turkle_come_back_to_their_items(cli, write, corpus, folder, page):
    corpus.imports.items(write("i.jsonl", [{"item": n, "text": t} for n, t in enumerate(WORK)]))
    cli("layer add kind --kind label --labels", 'plain,"' + AWKWARD.replace('"', '""') + '"')
    cli("layer add tags --kind multilabel --labels x,y|z")
    cli("layer add score --kind number")
    check = {"item": "c", "text": next(iter(CHECK)), "label": "plain"}
    corpus.imports.checks(write("c.jsonl", [check]), layer="kind")
    cli("round create main --answers 1 --guidelines", write("g.md", "Read <all> of it: ${x}."))
    cli("hits plan main --size 2 --checks 1 --platform turkle")
    cli("hits export main out")

    publish(page, folder / "out")
    answer_a_hit(page)
    answer_a_hit(page)  # one of the two has a slot that is not used
    write("results.csv", page.request.get("/admin/turkle/batch/1/download/").body())

    cli("import annotations results.csv")
    for at, layer in enumerate(("kind", "tags", "score")):
        cli(f"export annotations a.jsonl --counted --layer {layer}")
        rows = map(json.loads, (folder / "a.jsonl").read_text(encoding="utf-8").splitlines())
        assert {(row["item"], row["annotator"]): row["label"] for row in rows} == {
            (str(n), "tester"): answers[at] for n, answers in enumerate(WORK.values())
        }
    status = cli("hits status --json").json
    assert (status["complete"], status["work"]["checks_passed"]) == (3, 2)
