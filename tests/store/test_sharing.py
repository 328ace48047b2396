"""Several processes at once, backups, and files that must be left untouched."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from corpusmith import Corpus
from corpusmith.store.annotators import add_annotators

pytestmark = pytest.mark.file_store


def answers(who, count=300):
    return "item,annotator,label\n" + "".join(f"i{n},{who},{n % 3}\n" for n in range(count))


def importing(*files):
    command = [sys.executable, "-m", "corpusmith", "import", "annotations"]
    return [
        subprocess.Popen(
            [*command, file], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        for file in files
    ]


def test_eight_writers_wait_their_turn_and_say_so_beside_a_reader(corpus, write):
    files = [write(f"{n}.csv", answers(f"w{n}")) for n in range(8)]
    with corpus.store.writing("hold the lock"):
        writers = importing(*files)
        assert all("Waiting" in writer.stderr.readline() for writer in writers)
    seen = set()
    while any(writer.poll() is None for writer in writers):
        seen.add(sum(layer.annotations for layer in corpus.status().layers))
    assert [(writer.communicate() and writer.returncode) for writer in writers] == [0] * 8
    assert seen <= set(range(0, 2401, 300))
    assert len(corpus.annotations()) == 2400


def test_a_store_that_appears_meanwhile_is_joined_not_replaced(write):
    files = [write(f"{who}.csv", answers(who)) for who in "ab"]

    def work(corpus):
        if not Path("corpus.db").exists():
            Corpus.working_in("corpus.db", lambda other: other.imports.annotations(files[0]))
        corpus.imports.annotations(files[1])

    Corpus.working_in("corpus.db", work)
    with Corpus.open() as corpus:
        assert len(corpus.annotations()) == 600


def test_a_backup_during_a_write_holds_what_was_committed(corpus, cli, write, dump):
    corpus.imports.annotations(write("a.csv", answers("a")))
    before = dump()
    with corpus.store.writing("unfinished") as tx:
        tx.connection.exec_driver_sql("PRAGMA cache_size = 1")
        add_annotators(tx, {f"w{n}": "crowd" for n in range(5000)})
        cli("db backup copy.db")
    assert dump("copy.db") == before != dump()
    assert "left alone" in cli("db backup copy.db", code=1).err


def from_the_future(path):
    with closing(sqlite3.connect(path)) as raw, raw:
        raw.execute("UPDATE alembic_version SET version_num = '9999'")


def someone_elses(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as raw, raw:
        raw.execute("CREATE TABLE alembic_version (version_num)")


def overwritten(path):
    data = path.read_bytes()
    path.write_bytes(data[:200] + b"\xff" * 20_000 + data[20_200:])


SPOILT = {
    "newer corpusmith": from_the_future,
    "not a corpusmith store": someone_elses,
    "not a corpusmith store,": lambda path: path.write_text("item,label\n" * 99),
    "is damaged": overwritten,
    "is damaged,": lambda path: path.write_bytes(path.read_bytes()[:50_000]),
}


@pytest.mark.parametrize("message", SPOILT)
def test_a_file_that_cannot_be_used_is_named_as_such_and_left_untouched(
    cli, write, folder, message
):
    cli("import annotations", write("a.csv", answers("a")))
    SPOILT[message](folder / "corpus.db")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for line in ("status", "import annotations a.csv", "db upgrade", "db check"):
        assert message in cli(line, code=1).err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_read_only_store_can_be_read_and_is_left_untouched(cli, write, folder):
    cli("import annotations", write("a.csv", answers("a")), write("b.csv", answers("b")))
    (folder / "corpus.db").chmod(0o444)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert cli("agreement --json").json["annotations"] == 600
    assert "read-only" in cli("adjudicate", code=1).err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    cli("db backup copy.db")
    cli("adjudicate --method majority --db copy.db")


@pytest.mark.parametrize(
    ("damage", "found"),
    [
        ("DELETE FROM annotators", "lack their annotators"),
        ("UPDATE answers SET content = '[{'", "cannot be read"),
        ("UPDATE item_values SET value = 'x'", "run past the texts"),
        ("DROP TABLE reviews", "The table reviews lacks"),
    ],
)
def test_check_finds_damage_that_sqlite_does_not_mind(cli, write, damage, found):
    row = {"item": "i", "annotator": "w", "text": "Oslo", "spans": [[0, 4, "PLACE"]]}
    cli("import annotations", write("a.jsonl", [row]))
    assert cli("db check --json").json["ok"]
    with closing(sqlite3.connect("corpus.db")) as raw, raw:
        raw.execute(damage)
    assert found in cli("db check", code=1).out
