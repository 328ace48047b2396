"""Connections, set up so that transactions hold and writers take turns."""

from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url

BUSY_SECONDS = 600


def address(target: str | Path) -> URL:
    """The database that a path or URL names."""
    if "://" in str(target):
        return make_url(str(target))
    return URL.create("sqlite", database=str(Path(target).expanduser()))


def file_of(url: URL) -> Path | None:
    """The file of a SQLite store."""
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def connect(url: URL, *, foreign_keys: bool = True) -> Engine:
    """An engine whose transactions take the write lock at once, given the option `writes`."""
    engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(driver: Any, record: object) -> None:
        driver.isolation_level = None  # or the driver would commit before each CREATE
        driver.execute(f"PRAGMA foreign_keys = {'ON' if foreign_keys else 'OFF'}")
        driver.execute("PRAGMA cache_size = -65536")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A deferred transaction that reads and then writes fails instead of waiting.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
