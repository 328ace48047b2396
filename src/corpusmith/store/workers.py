"""What screening asks of the store beyond the answers: times, and who was restored."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import func, select

from corpusmith.core.arrays import Floats, Ints
from corpusmith.store.history import not_undone
from corpusmith.store.schema.answers import annotations, annotator_changes
from corpusmith.store.schema.crowd import assignments
from corpusmith.store.schema.history import import_undos
from corpusmith.store.transaction import Transaction


def answer_times(tx: Transaction, layer_id: int) -> tuple[Ints, Ints, Floats]:
    """The annotator, round and seconds of each answer that has a time of its own."""
    column = annotations.c
    query = select(column.annotator_id, func.coalesce(column.round_id, 0), column.seconds).where(
        column.layer_id == layer_id, column.seconds.is_not(None), not_undone(column.import_id)
    )
    annotator, round, seconds = tx.columns(query, float)
    return annotator.astype(np.int32), round.astype(np.int32), seconds


def answered_items(tx: Transaction, layer_id: int, annotator_ids: Sequence[int]) -> Ints:
    column = annotations.c
    own = (column.layer_id == layer_id) & column.annotator_id.in_(annotator_ids)
    return np.unique(tx.columns(select(column.item_id).where(own))[0])


def assignment_seconds(tx: Transaction) -> Floats:
    """The time that each assignment took, to be indexed by id; NaN where it is not known."""
    column = assignments.c
    query = select(column.id, column.seconds).where(column.seconds.is_not(None))
    ids, taken = tx.columns(query, float)
    seconds = np.full(tx.next_id(assignments), np.nan)
    seconds[ids.astype(np.intp)] = taken
    return seconds


def ever_restored(tx: Transaction) -> set[int]:
    """The annotators whose exclusion a person has reversed, other than by undoing its import."""
    changes = annotator_changes.c
    query = select(changes.annotator_id).where(
        changes.change == "restore", changes.event_id.not_in(select(import_undos.c.event_id))
    )
    return {id for (id,) in tx.rows(query)}
