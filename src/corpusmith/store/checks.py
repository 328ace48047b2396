"""Checks: items whose answer is known."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import select

from corpusmith.core.arrays import Ints
from corpusmith.core.kinds import Answer
from corpusmith.core.layer import Layer
from corpusmith.store.answers import decode_rows, encode
from corpusmith.store.history import not_undone
from corpusmith.store.schema.items import items
from corpusmith.store.schema.truth import check_answers, check_retirements, checks
from corpusmith.store.scheme import Scheme
from corpusmith.store.transaction import Each, Transaction


@dataclass(frozen=True)
class Check:
    """A check is `stale` when an answer that it accepts uses a retired label."""

    item_id: int
    item: str
    accepted: tuple[Answer, ...]
    tolerance: float | None = None
    min_f1: float | None = None
    id: int = 0
    promoted: bool = False
    retired: bool = False
    stale: bool = False


def imported_check_items(tx: Transaction, among: Ints | None = None) -> Ints:
    """The items that came as checks. They are no part of the corpus, in any layer."""
    query = select(checks.c.item_id).where(
        checks.c.import_id.is_not(None), not_undone(checks.c.import_id)
    )
    rows = tx.rows_in(query.distinct(), checks.c.item_id, among)
    return np.array(sorted(id for (id,) in rows), dtype=np.int64)


def read_checks(tx: Transaction, scheme: Scheme, layer: Layer) -> list[Check]:
    """The layer's checks, retired ones included, in the order of their items' names."""
    query = (
        select(checks, items.c.name, check_retirements.c.event_id.label("retirement"))
        .join(items, items.c.id == checks.c.item_id)
        .outerjoin(check_retirements, check_retirements.c.check_id == checks.c.id)
        .where(checks.c.layer_id == scheme.layer_ids[layer.name], not_undone(checks.c.import_id))
    )
    latest = {row.name: row for row in tx.rows(query.order_by(checks.c.id))}
    ids = [row.id for row in latest.values()]
    rows = list(tx.rows_in(select(check_answers), check_answers.c.check_id, ids))
    accepted: dict[int, set[Any]] = defaultdict(set)
    for row, answer in zip(rows, decode_rows(tx, scheme, layer, rows), strict=True):
        accepted[row.check_id].add(answer)
    return [
        Check(
            row.item_id,
            name,
            tuple(sorted(accepted[row.id])),
            row.tolerance,
            row.min_f1,
            id=row.id,
            promoted=row.import_id is None,
            retired=row.retirement is not None,
            stale=any(scheme.retired_in(layer, answer) for answer in accepted[row.id]),
        )
        for name, row in sorted(latest.items())
    ]


def add_checks(
    tx: Transaction,
    scheme: Scheme,
    layer: Layer,
    new: Sequence[Check],
    import_id: int | None = None,
) -> None:
    """Add checks: from a file, or else promoted from the corpus."""
    ids = tx.insert(
        checks,
        layer_id=Each(scheme.layer_ids[layer.name]),
        item_id=[check.item_id for check in new],
        tolerance=[check.tolerance for check in new],
        min_f1=[check.min_f1 for check in new],
        import_id=Each(import_id),
    )
    accepted = [answer for check in new for answer in check.accepted]
    answer_id, number = encode(tx, scheme, layer, accepted)
    tx.insert(
        check_answers,
        check_id=np.repeat(ids, [len(check.accepted) for check in new]),
        position=[position for check in new for position in range(len(check.accepted))],
        answer_id=answer_id,
        number=number,
    )
    retired = [id for id, check in zip(ids.tolist(), new, strict=True) if check.retired]
    tx.insert(check_retirements, check_id=retired)


def retire_checks(tx: Transaction, layer_id: int, item_ids: Sequence[int]) -> None:
    """Retire each file's copy of these checks, so that undoing the last brings none back."""
    retired = select(check_retirements.c.check_id)
    query = select(checks.c.id).where(checks.c.layer_id == layer_id, checks.c.id.not_in(retired))
    ids = sorted(id for (id,) in tx.rows_in(query, checks.c.item_id, item_ids))
    tx.insert(check_retirements, check_id=ids)
