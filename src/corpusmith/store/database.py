"""Opening and creating a store, and the transactions on it."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from sqlalchemy import URL, inspect, text
from sqlalchemy.exc import DBAPIError

from corpusmith.core.errors import StateError
from corpusmith.store import migration
from corpusmith.store.engine import address, connect, file_of
from corpusmith.store.transaction import Transaction

T = TypeVar("T")


class Store:
    """A store at the newest revision. Transactions nest: an inner one joins the outer one."""

    def __init__(self, url: URL) -> None:
        self.url = url
        self.path = file_of(url)
        self.name = self.display(url)
        self._engine = connect(url)
        self._current = threading.local()

    @staticmethod
    def display(target: str | Path | URL) -> str:
        """A store's path, or its URL without the password."""
        url = target if isinstance(target, URL) else address(target)
        return str(file_of(url) or url.render_as_string(hide_password=True))

    @classmethod
    def open(cls, target: str | Path) -> "Store":
        if not exists(target):
            raise StateError(
                f"There is no store at {target}. Make one with `corpusmith init` or "
                "`corpusmith import`, or point --db at yours."
            )
        store = cls(address(target))
        try:
            store._check_revision()
        except BaseException:
            store.close()
            raise
        return store

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """One consistent view of the store."""
        with self._transaction(None, None, None) as tx:
            yield tx

    @contextmanager
    def writing(
        self, action: str, *, actor: str | None = None, reason: str | None = None
    ) -> Iterator[Transaction]:
        """The store to oneself, to do `action` wholly or not at all."""
        with self._transaction(action, actor, reason) as tx:
            yield tx

    @contextmanager
    def _transaction(
        self, action: str | None, actor: str | None, reason: str | None
    ) -> Iterator[Transaction]:
        if outer := getattr(self._current, "tx", None):
            if action and not outer.action:
                raise RuntimeError("A write cannot join a reading transaction.")
            yield outer
            return
        try:
            with self._engine.connect().execution_options(writes=bool(action)) as connection:
                connection.begin()
                self._current.tx = tx = Transaction(connection, action, actor, reason)
                yield tx
                if action and not tx.discarded:
                    connection.commit()
        except DBAPIError as error:
            raise StateError(f"{self.name}: {error.orig}. Nothing was changed.") from error
        finally:
            self._current.tx = None

    def _check_revision(self) -> None:
        with self.reading() as tx:
            tables = inspect(tx.connection).get_table_names()
            if not {"alembic_version", "events", "annotations"} <= set(tables):
                raise StateError(f"{self.name} is not a corpusmith store. Point --db at one.")
            revision = tx.scalar(text("SELECT version_num FROM alembic_version"))
        if revision not in migration.REVISIONS:
            raise StateError(
                f"{self.name} was written by a newer corpusmith. Upgrade corpusmith to open it."
            )


def exists(target: str | Path) -> bool:
    path = file_of(address(target))
    return path is None or (path.exists() and path.stat().st_size > 0)


def in_store(target: str | Path, work: Callable[[Store], T], *, keep_new: bool = True) -> T:
    """Do `work` in a store that is made if need be. A new store appears only if it succeeds."""
    path = file_of(address(target))
    if path is not None and not exists(target):
        if not path.parent.is_dir():
            raise StateError(f"The folder {path.parent} does not exist. Make it, or change --db.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            draft = Path(folder) / path.name
            migration.upgrade(address(draft))
            result = _working(draft, work)
            if not keep_new or _published(draft, path):
                return result
    return _working(target, work)


def _working(target: str | Path, work: Callable[[Store], T]) -> T:
    store = Store.open(target)
    try:
        return work(store)
    finally:
        store.close()


def _published(draft: Path, path: Path) -> bool:
    """Put a new store in its place, unless another process got there first."""
    try:
        os.link(draft, path)
    except OSError:  # the name is taken, or the file system has no links
        if exists(path):
            return False
        draft.replace(path)
    return True
