"""The kinds of column that the tables are made of."""

import json
from typing import Any

from sqlalchemy import Column, Dialect, ForeignKey, Integer, MetaData, Text, TypeDecorator

# Every constraint has a name, since SQLite's table rebuilds drop those that have none.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)

to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class Json(TypeDecorator[Any]):
    """JSON kept as text, which every database gives back exactly as it was written."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else to_json(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


def identity() -> Column[int]:
    return Column("id", Integer, primary_key=True, autoincrement=False)


def refers(name: str, table: str, *, optional: bool = False, key: bool = False) -> Column[int]:
    """A foreign key. Never CASCADE: rebuilding a parent table would delete its children."""
    target = ForeignKey(f"{table}.id", ondelete="RESTRICT")
    return Column(name, Integer, target, nullable=optional, primary_key=key, autoincrement=False)


def required(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, nullable=False)


def event() -> Column[int]:
    """Who added the row, when and why."""
    return refers("event_id", "events")
