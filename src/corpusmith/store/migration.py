"""The only way to the schema: running the Alembic migrations."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sqlalchemy import URL, Connection

from corpusmith.core.bundled import bundled
from corpusmith.core.errors import StateError
from corpusmith.store.engine import connect

if TYPE_CHECKING:
    from alembic.config import Config

# Every revision, oldest first. Importing Alembic to ask would slow each command down.
REVISIONS = ("0001",)


def configuration() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
    return config


@contextmanager
def migrating(url: URL) -> Iterator[Connection]:
    """One transaction for migrations. Keys are off, for table rebuilds, and checked at the end."""
    engine = connect(url, foreign_keys=False)
    try:
        with engine.connect().execution_options(writes=True) as connection:
            with connection.begin():
                yield connection
                if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                    raise StateError(
                        f"The upgrade would leave rows of {broken[0]} without their "
                        f"{broken[2]}, so it was not made. The store is as it was."
                    )
            connection.connection.cursor().execute("PRAGMA journal_mode = WAL")
    finally:
        engine.dispose()


def upgrade(url: URL) -> None:
    """Bring a store, or an empty database, to the newest revision."""
    from alembic import command

    config = configuration()
    with migrating(url) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
