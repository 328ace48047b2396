"""Decisions, and the truth that they add up to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sqlalchemy import func, select

from corpusmith.core.arrays import Ints, objects
from corpusmith.core.errors import listed
from corpusmith.core.kinds import Answer
from corpusmith.core.layer import Layer
from corpusmith.store.answers import decode_rows, encode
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
_DETAILS = ("distribution", "details")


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
    last = last_adjudication(tx, layer_id)
    settings = last.settings if last else {}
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

    Columns: `label` (the answer, or None), `status`, `confidence`, `method`, `manual`, `stale`
    (the reason, or None), `item_id`, `decision_id`, `event_id`, `inputs`, and with `details` also
    `distribution` and `details`. `weighed` saves reading the answers again.
    """
    scheme = read_scheme(tx)
    chosen = scheme.pick(layer)
    layer_id = scheme.layer_ids[chosen.name]
    rows = _standing(tx, layer_id, items, details=details, automatic_only=automatic_only)
    ids = np.array([row.item_id for row in rows], dtype=np.int64)
    suggested = decode_rows(tx, scheme, chosen, rows)
    answers = np.where([row.status == "resolved" for row in rows], suggested, np.array(None))
    stale = np.full(len(rows), None, dtype=object)
    if any(row.inputs is not None for row in rows):
        weighed = weighed or weigh(tx, chosen.name, truth_selection(tx, layer_id), items=items)
        now = fingerprints(weighed, ids).tolist()
        changed = [row.inputs not in (None, inputs) for row, inputs in zip(rows, now, strict=True)]
        stale[changed] = ANSWERS_CHANGED
    if chosen.retired or scheme.span_layer(chosen).retired:
        for position, answer in enumerate(answers):
            if retired := scheme.retired_in(chosen, answer):
                stale[position] = f"it uses the retired label {listed(retired)}"
    columns: dict[str, Any] = {
        "label": answers,
        "status": objects([row.status for row in rows]),
        "confidence": np.array([row.confidence for row in rows], dtype=float),
        "method": objects([row.method for row in rows]),
        "manual": np.array([row.manual for row in rows], dtype=bool),
        "stale": stale,
        "item_id": ids,
        "decision_id": np.array([row.id for row in rows], dtype=np.int64),
        "event_id": np.array([row.event_id for row in rows], dtype=np.int64),
        "inputs": objects([row.inputs for row in rows]),
    }
    if details:
        columns["distribution"] = objects([_named(scheme, row.distribution) for row in rows])
        columns["details"] = objects([row.details for row in rows])
    index = pd.Index(item_names(tx, ids), name="item", dtype=object)
    series = {name: pd.Series(array, index, array.dtype) for name, array in columns.items()}
    return pd.DataFrame(series).sort_index()


def _standing(
    tx: Transaction, layer_id: int, items: Ints | None, *, details: bool, automatic_only: bool
) -> list[Any]:
    column = decisions.c
    latest = (
        select(func.max(column.id))
        .where(column.layer_id == layer_id, not_undone(column.import_id))
        .group_by(column.item_id, column.manual)
    )
    if automatic_only:
        latest = latest.where(~column.manual)
    query = select(*(entry for entry in column if details or entry.name not in _DETAILS))
    if items is None:
        rows = list(tx.rows(query.where(column.id.in_(latest))))
    else:
        ids = [id for (id,) in tx.rows_in(latest, column.item_id, items)]
        rows = list(tx.rows_in(query, column.id, ids))
    rows.sort(key=lambda row: row.manual)
    standing = {row.item_id: row for row in rows if row.status != "withdrawn"}
    for item_id in [*imported_check_items(tx, items).tolist(), *absent_items(tx, items).tolist()]:
        standing.pop(item_id, None)
    return list(standing.values())


def _named(scheme: Scheme, stored: Mapping[str, float] | None) -> dict[str, float] | None:
    if stored is None:
        return None
    shares: dict[str, float] = defaultdict(float)
    for label_id, share in stored.items():
        shares[scheme.label_names[int(label_id)]] += share
    return dict(shares)
