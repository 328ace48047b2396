"""One command's hold on the store, and the bulk reading and writing that all queries share."""

import getpass
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, Table, func, select

from corpusmith.core import progress
from corpusmith.core.arrays import Ints
from corpusmith.store.schema.columns import Json, to_json
from corpusmith.store.schema.history import events

_PARAMETERS = 5_000  # in one statement; SQLite allows 32,766


class Each:
    """Marks a column of `Transaction.insert` that has one value for every row."""

    def __init__(self, value: object) -> None:
        self.value = value


class Transaction:
    """All of it or none. `Store.reading` and `Store.writing` make one."""

    def __init__(
        self,
        connection: Connection,
        action: str | None = None,
        actor: str | None = None,
        reason: str | None = None,
    ) -> None:
        self.connection = connection
        self.action, self.actor, self.reason = action, actor, reason
        self.discarded = False
        self._event: int | None = None

    def event(self) -> int:
        """The id of the row that says who did this, when and why, added at first use."""
        if self._event is None:
            self._event = self.add(
                events,
                action=self.action,
                actor=self.actor or current_user(),
                at=datetime.now(UTC).isoformat(timespec="seconds"),
                reason=self.reason,
            )
        return self._event

    def discard(self) -> None:
        """Keep nothing of what was written: a dry run, or work that turned out to be done."""
        self.discarded = True

    def execute(self, statement: Any) -> int:
        """Run a statement, and return how many rows it touched."""
        return self.connection.execute(statement).rowcount

    def rows(self, query: Any) -> Sequence[Any]:
        return self.connection.execute(query).all()

    def scalar(self, query: Any) -> Any:
        return self.connection.execute(query).scalar()

    def any(self, query: Any) -> bool:
        return self.connection.execute(query.limit(1)).first() is not None

    def rows_in(
        self, query: Any, column: ColumnElement[Any], values: Iterable[Any] | None
    ) -> Iterator[Any]:
        """The rows of `query` whose `column` is among `values`, however many; all, for None.

        An ORDER BY holds only among the rows of one value.
        """
        if values is None:
            yield from self.rows(query)
            return
        wanted = values.tolist() if isinstance(values, np.ndarray) else values
        distinct = list(dict.fromkeys(wanted))
        for start in range(0, len(distinct), _PARAMETERS):
            yield from self.rows(query.where(column.in_(distinct[start : start + _PARAMETERS])))

    def update_in(self, table: Table, ids: Ints, **values: Any) -> None:
        """Set `values` on the rows with these ids, however many."""
        for start in range(0, len(ids), _PARAMETERS):
            chosen = table.c.id.in_(ids[start : start + _PARAMETERS].tolist())
            self.execute(table.update().where(chosen).values(values))

    def columns(self, query: Select[*tuple[Any, ...]], dtype: type = np.int64) -> list[Any]:
        """The numeric columns of a large result as arrays. They must hold no NULL."""
        result = self.connection.execute(query)
        cursor: Any = result.cursor
        flat: Any = np.fromiter(chain.from_iterable(cursor), dtype=dtype)
        result.close()
        width = len(query.selected_columns)
        return [flat[position::width].copy() for position in range(width)]

    def next_id(self, table: Table) -> int:
        return int(self.scalar(select(func.max(table.c.id))) or 0) + 1

    def add(self, table: Table, **values: Any) -> int:
        """Add one row, filling in its id and its event, and return the id (0 if it has none)."""
        if "event_id" in table.c:
            values.setdefault("event_id", self.event())
        if "id" in table.c:
            values.setdefault("id", self.next_id(table))
        self.connection.execute(table.insert().values(values))
        return int(values.get("id", 0))

    def insert(self, table: Table, **columns: Any) -> Ints:
        """Add many rows, given as lists, arrays or `Each`, and return their new ids.

        Ids and the event are filled in. In a reference 0 is NULL, and so is NaN in a number.
        """
        count = max(len(column) for column in columns.values() if not isinstance(column, Each))
        first = self.next_id(table) if "id" in table.c else 0
        ids = np.arange(first, first + count)
        if not count:
            return ids
        if "event_id" in table.c:
            columns.setdefault("event_id", Each(self.event()))
        if "id" in table.c:
            columns.setdefault("id", ids)
        cutters = {name: _cutter(table, name, column) for name, column in columns.items()}
        cutters = {name: cut for name, cut in cutters.items() if cut is not _nothing}
        quote = self.connection.dialect.identifier_preparer.quote
        head = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, cutters))}) VALUES "
        mark = "?" if self.connection.dialect.paramstyle == "qmark" else "%s"
        marks = f"({', '.join([mark] * len(cutters))})"
        step = _PARAMETERS // len(cutters)
        with progress.task(f"Writing {table.name.replace('_', ' ')}", count) as advance:
            for start in range(0, count, step):
                size = min(step, count - start)
                flat: list[Any] = [None] * (size * len(cutters))
                for position, cut in enumerate(cutters.values()):
                    flat[position :: len(cutters)] = cut(start, start + size)
                self.connection.exec_driver_sql(head + ", ".join([marks] * size), tuple(flat))
                advance(size)
        return ids


def _nothing(start: int, stop: int) -> list[Any]:
    return [None] * (stop - start)


def _cutter(table: Table, name: str, column: Any) -> Callable[[int, int], list[Any]]:
    """What gives a stretch of a column as the driver's values."""
    is_json = isinstance(table.c[name].type, Json)
    if isinstance(column, Each):
        if column.value is None:
            return _nothing
        value = to_json(column.value) if is_json else column.value
        return lambda start, stop: [value] * (stop - start)
    if is_json:
        return lambda start, stop: [
            None if value is None else to_json(value) for value in column[start:stop]
        ]
    if not isinstance(column, np.ndarray):
        return lambda start, stop: list(column[start:stop])
    absent = np.zeros(1, dtype=bool)
    if column.dtype.kind == "f":
        absent = np.isnan(column)
    elif table.c[name].foreign_keys:
        absent = column == 0
    if absent.all():
        return _nothing
    if absent.any():
        return lambda start, stop: np.where(
            absent[start:stop], np.array(None), column[start:stop]
        ).tolist()
    return lambda start, stop: column[start:stop].tolist()


def current_user() -> str:
    """Whose name an event gets when none is given."""
    try:
        return os.environ.get("CORPUSMITH_USER") or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
