"""Decisions, and the truth that they add up to."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sqlalchemy import func, select

from corpusmith.core.arrays import Ints, last_of_each, objects
from corpusmith.core.errors import listed
from corpusmith.core.kinds import RELATION, Answer
from corpusmith.core.layer import Layer
from corpusmith.store.answers import decode, encode
from corpusmith.store.checks import imported_check_items
from corpusmith.store.counting import Selection, Weighed, weigh
from corpusmith.store.fingerprints import fingerprints
from corpusmith.store.history import not_undone
from corpusmith.store.items import absent_items, item_names
from corpusmith.store.rounds import read_rounds
from corpusmith.store.schema.truth import adjudications, decisions
from corpusmith.store.scheme import Scheme, read_scheme
from corpusmith.store.transaction import Each, Transaction

ANSWERS_CHANGED = "its answers have changed"
LOOSE_END = "an endpoint is not in the span truth"

_BATCH = 20_000
_DETAILS = ("distribution", "details")
_TYPES: dict[str, type] = {
    **dict.fromkeys(("status", "method", "inputs"), object),
    **dict.fromkeys(("id", "item_id", "event_id"), np.int64),
    "confidence": float,
    "manual": bool,
}


class Decision(NamedTuple):
    """`status` is resolved, open, excluded, or withdrawn to take the earlier decision back.

    `inputs` is the fingerprint of the answers that it rests on, or None if it rests on none.
    """

    item_id: int
    status: str
    answer: Answer | None
    method: str
    confidence: float | None = None
    inputs: int | None = None
    distribution: Mapping[str, float] | None = None
    details: Any = None


@dataclass(frozen=True)
class Adjudication:
    id: int
    method: str
    settings: Mapping[str, Any]
    summary: Mapping[str, Any]
    event_id: int


def last_adjudication(tx: Transaction, layer_id: int) -> Adjudication | None:
    query = select(adjudications).filter_by(layer_id=layer_id).order_by(adjudications.c.id.desc())
    for row in tx.rows(query.limit(1)):
        return Adjudication(row.id, row.method, row.settings, row.summary, row.event_id)
    return None


def add_adjudication(
    tx: Transaction,
    layer_id: int,
    method: str,
    settings: Mapping[str, Any],
    summary: Mapping[str, Any],
) -> int:
    """`settings["rounds"]` and `settings["models"]` say which answers the truth rests on."""
    return tx.add(
        adjudications, layer_id=layer_id, method=method, settings=settings, summary=summary
    )


def truth_selection(tx: Transaction, layer_id: int) -> Selection:
    """The answers that a layer's truth rests on: those its last adjudication asked for."""
    query = select(adjudications.c.settings).filter_by(layer_id=layer_id)
    settings = tx.scalar(query.order_by(adjudications.c.id.desc()).limit(1)) or {}
    known = read_rounds(tx)
    rounds = [name for name in settings.get("rounds") or () if name in known]
    return Selection(rounds or None, models=bool(settings.get("models")), as_closed=False)


def add_decisions(
    tx: Transaction,
    scheme: Scheme,
    layer: Layer,
    new: Sequence[Decision],
    *,
    manual: bool,
    adjudication_id: int | None = None,
    import_id: int | None = None,
) -> Ints:
    new = sorted(new, key=lambda decision: decision.item_id)
    answer_id, number = encode(tx, scheme, layer, [decision.answer for decision in new])
    ids = {name: str(scheme.label_ids[layer.name, name]) for name in layer.labels}
    return tx.insert(
        decisions,
        layer_id=Each(scheme.layer_ids[layer.name]),
        manual=Each(manual),
        answer_id=answer_id,
        number=number,
        distribution=[
            decision.distribution and {ids[name]: p for name, p in decision.distribution.items()}
            for decision in new
        ],
        adjudication_id=Each(adjudication_id),
        import_id=Each(import_id),
        **{
            name: [getattr(decision, name) for decision in new]
            for name in ("item_id", "status", "method", "confidence", "inputs", "details")
        },
    )


def read_truth(
    tx: Transaction,
    layer: str | None,
    *,
    items: Ints | None = None,
    details: bool = False,
    automatic_only: bool = False,
    weighed: Weighed | None = None,
) -> pd.DataFrame:
    """The decision that stands for each decided item, indexed by item and sorted.

    Columns: `label` (the answer, or None), `suggestion` (the same, also where the item is open),
    `status`, `confidence`, `method`, `manual`, `stale` (the reason, or None), `doubts`, `item_id`,
    `decision_id`, `event_id`, `inputs`, and with `details` also `distribution` and `details`.
    `weighed` saves reading the answers again.
    """
    scheme = read_scheme(tx)
    chosen = scheme.pick(layer)
    found = _standing(tx, scheme, chosen, items, details=details, automatic_only=automatic_only)
    found["stale"] = stale = np.full(len(found["id"]), None, dtype=object)
    rests = np.flatnonzero(pd.notna(found["inputs"]))
    if len(rests):
        selection = truth_selection(tx, scheme.layer_ids[chosen.name])
        weighed = weighed or weigh(tx, chosen.name, selection, items=items)
        now = fingerprints(weighed, found["item_id"][rests])
        stale[rests[now != found["inputs"][rests].astype(np.int64)]] = ANSWERS_CHANGED
    if chosen.over:
        spans = _standing(tx, scheme, scheme.span_layer(chosen), items)
        truth = dict(zip(spans["item_id"].tolist(), spans["label"], strict=True))
        for position in np.flatnonzero(pd.notna(found["label"])).tolist():
            ends = truth.get(found["item_id"][position])
            if ends is not None and set(RELATION.spans_in(found["label"][position])) - set(ends):
                stale[position] = LOOSE_END
    if chosen.retired or scheme.span_layer(chosen).retired:
        for position, answer in enumerate(found["label"]):
            if retired := scheme.retired_in(chosen, answer):
                stale[position] = f"it uses the retired label {listed(retired)}"
    if details:
        found["distribution"] = objects([_named(scheme, row) for row in found["distribution"]])
        if chosen.kind in ("label", "multilabel"):
            for position in np.flatnonzero(found["manual"] & pd.notna(found["label"])).tolist():
                names = chosen.answers.labels_in(found["label"][position])
                found["distribution"][position] = dict.fromkeys(names, 1.0)
    found["decision_id"] = found.pop("id")
    index = pd.Index(item_names(tx, found["item_id"]), name="item", dtype=object)
    series = {name: pd.Series(array, index, array.dtype) for name, array in found.items()}
    return pd.DataFrame(series).sort_index()


def _standing(
    tx: Transaction,
    scheme: Scheme,
    layer: Layer,
    items: Ints | None,
    *,
    details: bool = False,
    automatic_only: bool = False,
) -> dict[str, Any]:
    """The standing decisions, as an array for each column."""
    column = decisions.c
    latest = (
        select(func.max(column.id))
        .where(column.layer_id == scheme.layer_ids[layer.name], not_undone(column.import_id))
        .group_by(column.item_id, column.manual)
    )
    if automatic_only:
        latest = latest.where(~column.manual)
    types = _TYPES | (dict.fromkeys(_DETAILS, object) if details else {})
    wanted: dict[str, Any] = {name: column[name] for name in types}
    wanted["doubts"] = func.coalesce(column.doubts, 0)
    wanted["stored"] = (
        column.number if layer.kind == "number" else func.coalesce(column.answer_id, 0)
    )
    types |= {"doubts": np.int64, "stored": float if layer.kind == "number" else np.int64}
    query = select(*wanted.values()).where(column.status != "withdrawn")
    if items is None:
        batches = tx.connection.execute(query.where(column.id.in_(latest))).partitions(_BATCH)
    else:
        ids = [id for (id,) in tx.rows_in(latest, column.item_id, items)]
        batches = iter([list(tx.rows_in(query, column.id, ids))])
    parts = {name: [np.empty(0, dtype=kind)] for name, kind in types.items()}
    for batch in batches:
        for (name, kind), cells in zip(types.items(), zip(*batch, strict=True), strict=False):
            if name in ("status", "method"):
                cells = tuple(map(sys.intern, cells))
            parts[name].append(objects(cells) if kind is object else np.array(cells, dtype=kind))
    found = {name: np.concatenate(arrays) for name, arrays in parts.items()}
    order = np.argsort(found["manual"], kind="stable")
    order = order[last_of_each(found["item_id"][order])]
    outside = np.concatenate([imported_check_items(tx, items), absent_items(tx, items)])
    order = order[~np.isin(found["item_id"][order], outside)]
    found = {name: array[order] for name, array in found.items()}
    codes, values = decode(tx, scheme, layer, found.pop("stored"))
    label = np.where(found["status"] == "resolved", values[codes], np.array(None))
    return {"label": label, "suggestion": values[codes], **found}


def _named(scheme: Scheme, stored: Mapping[str, float] | None) -> dict[str, float] | None:
    if stored is None:
        return None
    shares: dict[str, float] = defaultdict(float)
    for label_id, share in stored.items():
        shares[scheme.label_names[int(label_id)]] += share
    return dict(shares)
