"""A store of each released schema opens, upgrades and gives the figures that it gave then."""

import gzip
import json
from functools import cache, reduce
from operator import getitem

import pytest

from corpusmith.store.migration import REVISIONS

pytestmark = pytest.mark.file_store


@pytest.fixture
def unpack(root, folder):
    """Puts a revision's store at corpus.db, and gives its figures."""

    def unpack(revision):
        stem = root / "tests" / "fixtures" / "stores" / revision
        (folder / "corpus.db").write_bytes(gzip.decompress(stem.with_suffix(".db.gz").read_bytes()))
        return [json.loads(line) for line in stem.with_suffix(".jsonl").read_text().splitlines()]

    return unpack


def assert_figures(cli, figures, db):
    document = cache(lambda line: cli(line, "--json", "--db", db).json)
    for line, path, value in figures:
        assert reduce(getitem, path, document(line)) == pytest.approx(value, abs=1e-9), (line, path)


@pytest.mark.parametrize("revision", REVISIONS)
def test_an_old_store_gives_the_same_figures_and_can_be_worked_on(unpack, cli, revision):
    figures = unpack(revision)
    cli("db upgrade")
    cli("db check")
    assert_figures(cli, figures, "corpus.db")
    cli("adjudicate --layer sentiment")
    assert cli("explain r001 --layer sentiment --json").json["manual"]


def test_the_newest_fixture_has_a_row_in_every_table(unpack, dump):
    unpack(REVISIONS[-1])
    assert [table for table, rows in dump().items() if not rows] == []


def test_a_store_copied_to_postgresql_and_back_is_the_same(unpack, cli, dump, new_database):
    figures, url = unpack(REVISIONS[-1]), new_database()
    cli("db copy", url)
    cli("db check --db", url)
    assert_figures(cli, figures, url)
    cli("db copy back.db --db", url)
    assert dump("back.db") == dump("corpus.db")
    assert "left alone" in cli("db copy", url, code=1).err
