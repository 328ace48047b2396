"""Rounds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from corpusmith.core.errors import StateError, quoted, suggestion
from corpusmith.store.schema.crowd import round_changes, rounds
from corpusmith.store.transaction import Transaction


@dataclass(frozen=True)
class Round:
    id: int
    name: str
    pilot: bool
    guidelines: str | None
    answers: int | None
    settings: Mapping[str, Any]
    closed_event: int | None

    @property
    def closed(self) -> bool:
        return self.closed_event is not None


def read_rounds(tx: Transaction) -> dict[str, Round]:
    """Every round by name, oldest first."""
    closings = {
        row.round_id: row.event_id if row.change == "close" else None
        for row in tx.rows(select(round_changes).order_by(round_changes.c.id))
    }
    query = select(rounds).where(rounds.c.withdrawn_event_id.is_(None)).order_by(rounds.c.id)
    return {
        row.name: Round(
            row.id,
            row.name,
            row.pilot,
            row.guidelines,
            row.answers,
            row.settings,
            closings.get(row.id),
        )
        for row in tx.rows(query)
    }


def pick_round(known: Mapping[str, Round], name: str) -> Round:
    if name not in known:
        raise StateError(f"There is no round {quoted(name)}. {suggestion(name, known)}")
    return known[name]


def add_round(
    tx: Transaction,
    name: str,
    *,
    pilot: bool = False,
    guidelines: str | None = None,
    answers: int | None = None,
    settings: Mapping[str, Any] | None = None,
    import_id: int | None = None,
) -> int:
    return tx.add(
        rounds,
        name=name,
        pilot=pilot,
        guidelines=guidelines,
        answers=answers,
        settings=dict(settings or {}),
        import_id=import_id,
    )


def change_round(tx: Transaction, round_id: int, change: str) -> None:
    """Record `close` or `reopen`."""
    tx.add(round_changes, round_id=round_id, change=change)
