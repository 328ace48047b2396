import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from corpusmith import Corpus
from corpusmith.core.errors import StateError
from corpusmith.store import migration
from corpusmith.store.engine import address
from corpusmith.store.schema import metadata


def test_the_tables_in_the_code_are_those_that_the_migrations_make(corpus):
    with corpus.store.reading() as tx:
        context = MigrationContext.configure(tx.connection, opts={"compare_type": True})
        assert compare_metadata(context, metadata) == []
        made = inspect(tx.connection)
        for table in metadata.sorted_tables:  # Alembic does not compare primary keys
            keys = made.get_pk_constraint(table.name)["constrained_columns"]
            assert keys == [column.name for column in table.primary_key]


def test_the_list_of_revisions_is_alembics():
    scripts = ScriptDirectory.from_config(migration.configuration()).walk_revisions()
    assert tuple(reversed([script.revision for script in scripts])) == migration.REVISIONS


def test_no_foreign_key_deletes_its_children():
    rules = {key.ondelete for table in metadata.sorted_tables for key in table.foreign_keys}
    assert rules == {"RESTRICT"}


@pytest.mark.file_store
def test_plain_alembic_makes_a_store_that_opens(root, tmp_path):
    path = tmp_path / "made.db"
    command = [sys.executable, "-m", "alembic", "upgrade", "head"]
    subprocess.run(command, cwd=root, env={**os.environ, "CORPUSMITH_DB": str(path)}, check=True)
    with Corpus.open(path) as corpus:
        assert corpus.status().items == 0
    with closing(sqlite3.connect(path)) as raw:
        assert raw.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.file_store
def test_a_migration_that_orphans_rows_is_rolled_back_whole(corpus):
    def migrate():
        with migration.migrating(address("corpus.db")) as connection:
            connection.exec_driver_sql("CREATE TABLE half_done (id INTEGER)")
            connection.exec_driver_sql("INSERT INTO import_undos VALUES (7, 7)")

    with pytest.raises(StateError, match="import_undos"):
        migrate()
    with corpus.store.reading() as tx:
        assert "half_done" not in inspect(tx.connection).get_table_names()
