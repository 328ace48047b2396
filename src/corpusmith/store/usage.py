"""Which stored answers are in use: by annotations, decisions or checks that stand."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sqlalchemy import select

from corpusmith.core.arrays import Ints
from corpusmith.core.layer import Layer
from corpusmith.store.answers import decode
from corpusmith.store.history import not_undone
from corpusmith.store.schema.answers import annotations
from corpusmith.store.schema.truth import check_answers, checks, decisions
from corpusmith.store.scheme import Scheme
from corpusmith.store.transaction import Transaction


def answers_in_use(
    tx: Transaction, scheme: Scheme, layer: Layer, items: Ints | None = None
) -> Iterator[tuple[int, Any]]:
    """(item id, answer) for what people gave, decided or expect in a layer that has labels."""
    pairs: set[tuple[int, int]] = set()
    for table, holder in (
        (annotations, annotations),
        (decisions, decisions),
        (checks, check_answers),
    ):
        query = select(table.c.item_id, holder.c.answer_id).where(
            table.c.layer_id == scheme.layer_ids[layer.name],
            holder.c.answer_id.is_not(None),
            not_undone(table.c.import_id),
        )
        if table is checks:
            query = query.select_from(checks.join(check_answers))
        if table is decisions:
            query = query.where(decisions.c.manual)
        pairs.update(map(tuple, tx.rows_in(query.distinct(), table.c.item_id, items)))
    item, answer = np.array(sorted(pairs), dtype=np.int64).reshape(-1, 2).T
    codes, values = decode(tx, scheme, layer, answer)
    return zip(item.tolist(), values[codes], strict=True)


def marked_extent(tx: Transaction, scheme: Scheme, text: str, items: Ints) -> dict[int, int]:
    """For those of `items` that have spans on the named text, where their last span ends."""
    extent: dict[int, int] = {}
    for layer in scheme.layers.values():
        if layer.answers.has_offsets and layer.on in (text, None) and len(items):
            for item, answer in answers_in_use(tx, scheme, layer, items):
                for span in layer.answers.spans_in(answer):
                    extent[item] = max(extent.get(item, 0), span.end)
    return extent
