"""Assignments and their reviews."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import select

from corpusmith.core.arrays import Ints
from corpusmith.store.history import not_undone
from corpusmith.store.schema.answers import annotations
from corpusmith.store.schema.crowd import assignments, reviews
from corpusmith.store.transaction import Each, Transaction


class Assignment(NamedTuple):
    """`id` is 0 until it is stored, and `round_id` is 0 outside any round."""

    id: int
    name: str
    hit: str
    annotator_id: int
    round_id: int
    submitted: float | None = None
    seconds: float | None = None
    reward: float | None = None
    details: Any = None


class Review(NamedTuple):
    """`here` tells a decision made in this store from a status that a platform's file gave."""

    status: str
    reason: str | None
    here: bool
    event_id: int


def read_assignments(tx: Transaction, ids: Iterable[int] | None = None) -> dict[int, Assignment]:
    """Assignments by id, also those whose answers were all undone."""
    query = select(*(assignments.c[name] for name in Assignment._fields))
    return {
        row.id: Assignment(*row)._replace(round_id=row.round_id or 0)
        for row in tx.rows_in(query, assignments.c.id, ids)
    }


def answered_assignments(tx: Transaction) -> Ints:
    """The ids of the assignments that hold an answer which is not undone."""
    column = annotations.c.assignment_id
    query = select(column).where(column.is_not(None), not_undone(annotations.c.import_id))
    return np.sort(tx.columns(query.distinct())[0])


def read_reviews(
    tx: Transaction, ids: Iterable[int] | None = None, *, platform_only: bool = False
) -> dict[int, Review]:
    """The review that stands for each assignment: the last made here, else the platform's last."""
    query = select(reviews).where(not_undone(reviews.c.import_id)).order_by(reviews.c.id)
    standing: dict[int, Review] = {}
    for row in tx.rows_in(query, reviews.c.assignment_id, ids):
        here, earlier = row.import_id is None, standing.get(row.assignment_id)
        if not platform_only if here else not (earlier and earlier.here):
            standing[row.assignment_id] = Review(row.status, row.reason, here, row.event_id)
    return standing


def add_assignments(tx: Transaction, new: Sequence[Assignment], import_id: int) -> Ints:
    columns = {name: [getattr(entry, name) for entry in new] for name in Assignment._fields[1:]}
    columns["round_id"] = [round_id or None for round_id in columns["round_id"]]
    return tx.insert(assignments, import_id=Each(import_id), **columns)


def update_assignment(tx: Transaction, entry: Assignment) -> None:
    """Set the times, reward and details of a stored assignment."""
    facts = {name: getattr(entry, name) for name in Assignment._fields[5:]}
    tx.execute(assignments.update().where(assignments.c.id == entry.id).values(facts))


def add_reviews(
    tx: Transaction, verdicts: Sequence[tuple[int, str, str | None]], import_id: int | None = None
) -> None:
    """Record (assignment id, status, reason): from a platform's file, or else decided here."""
    tx.insert(
        reviews,
        assignment_id=[verdict[0] for verdict in verdicts],
        status=[verdict[1] for verdict in verdicts],
        reason=[verdict[2] for verdict in verdicts],
        import_id=Each(import_id),
    )
