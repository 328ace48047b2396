"""Writing what an adjudication found, by column: it may have decided millions of items."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sqlalchemy import case, func, select

from corpusmith.core.arrays import Bools, Floats, Ints, Objects
from corpusmith.core.layer import Layer
from corpusmith.store.answers import encode
from corpusmith.store.history import not_undone
from corpusmith.store.schema.truth import decisions
from corpusmith.store.scheme import Scheme
from corpusmith.store.transaction import Each, Transaction

DIGITS = 6


@dataclass(frozen=True, eq=False)
class Outcomes:
    """An entry per item. `shares` is items × `labels`, where the layer has a distribution."""

    method: str
    item_ids: Ints
    answers: Objects
    open: Bools
    confidence: Floats
    doubts: Ints
    inputs: Ints
    shares: "csr_array[np.float64] | None" = None
    labels: tuple[str, ...] = ()


def add_outcomes(
    tx: Transaction,
    scheme: Scheme,
    layer: Layer,
    found: Outcomes,
    adjudication_id: int,
    spared: Ints,
) -> int:
    """Add the decisions that differ from the last automatic ones, and return how many do.

    Those on items that `found` lacks are withdrawn. `spared` items are not touched at all.
    """
    layer_id = scheme.layer_ids[layer.name]
    answer_id, number = encode(tx, scheme, layer, found.answers)
    columns: dict[str, Any] = {
        "item_id": found.item_ids,
        "answer_id": answer_id,
        "number": number,
        "confidence": found.confidence.round(DIGITS),
        "doubts": found.doubts,
        "inputs": found.inputs,
    }
    label_ids = np.array([scheme.label_ids[layer.name, name] for name in found.labels])
    columns["digest"] = _digests(found, columns, label_ids)
    before, digests = _last_automatic(tx, layer_id)
    same = np.isin(columns["digest"], digests)
    rows = np.flatnonzero(~same & ~np.isin(found.item_ids, spared))
    rows = rows[np.argsort(found.item_ids[rows])]
    shared = {
        "layer_id": Each(layer_id),
        "manual": Each(False),
        "method": Each(found.method),
        "adjudication_id": Each(adjudication_id),
    }
    tx.insert(
        decisions,
        status=np.array(["resolved", "open"], dtype=object)[found.open[rows].astype(int)],
        distribution=Each(None) if found.shares is None else _Rows(found.shares[rows], label_ids),
        **{name: column[rows] for name, column in columns.items()},
        **shared,
    )
    gone = np.setdiff1d(before, np.concatenate([found.item_ids, spared]))
    tx.insert(decisions, item_id=gone, status=Each("withdrawn"), **shared)
    return len(rows) + len(gone)


def _digests(found: Outcomes, columns: dict[str, Any], label_ids: Ints) -> Ints:
    table = pd.DataFrame({**columns, "open": found.open})
    if found.shares is not None:
        table["shares"] = (found.shares @ np.sqrt(label_ids + 0.5)).round(DIGITS)
    hashed = pd.util.hash_pandas_object(table, index=False).to_numpy()
    digests: Ints = (hashed ^ pd.util.hash_array(np.array([found.method], object))).view(np.int64)
    return digests


def _last_automatic(tx: Transaction, layer_id: int) -> tuple[Ints, Ints]:
    """The items whose last automatic decision is no withdrawal, and its digest."""
    column = decisions.c
    latest = (
        select(func.max(column.id))
        .where(column.layer_id == layer_id, ~column.manual, not_undone(column.import_id))
        .group_by(column.item_id)
    )
    # An open item that came in a file rests on no answers, so having none does not withdraw it.
    item = case((column.import_id.is_(None), column.item_id), else_=0)
    query = select(item, func.coalesce(column.digest, 0))
    items, digests = tx.columns(query.where(column.id.in_(latest), column.status != "withdrawn"))
    return items[items > 0], digests


class _Rows:
    """Distributions as label id -> share, made a stretch at a time as they are written."""

    def __init__(self, shares: "csr_array[np.float64]", label_ids: Ints) -> None:
        self.shares, self.keys = shares, label_ids.astype(str).astype(object)

    def __len__(self) -> int:
        return int(self.shares.shape[0])

    def __getitem__(self, rows: slice) -> list[dict[str, float]]:
        part = self.shares[rows]
        pairs = zip(self.keys[part.indices], part.data.round(DIGITS).tolist(), strict=True)
        return [dict(islice(pairs, size)) for size in np.diff(part.indptr).tolist()]
