"""One run of a method over a layer's counted answers, and what it changed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from corpusmith.aggregation import Aggregation, aggregate
from corpusmith.core.errors import StateError, quoted
from corpusmith.core.errors import counted as number_of
from corpusmith.core.layer import Layer
from corpusmith.core.signature import signature
from corpusmith.store.counting import Counted, Selection, counted
from corpusmith.store.fingerprints import fingerprints
from corpusmith.store.outcomes import Outcomes, add_outcomes
from corpusmith.store.transaction import Transaction
from corpusmith.store.truth import add_adjudication, last_adjudication, read_truth


@dataclass(frozen=True)
class Settings:
    """All that a run needs in order to be repeated."""

    method: str = "majority"
    rounds: Sequence[str] | None = None
    models: bool = False
    ties: str = "leave"
    seed: int = 0


@dataclass(frozen=True)
class Adjudicated:
    """The layer's truth after a run. `items`, `annotators` and `annotations` are what counted.

    `manual` decisions were left as they stood. Of the others, `new` are on items that had none,
    `changed` have another answer or status than before, and `withdrawn` lost all their answers.
    `labels` says how often the truth uses each label.
    """

    layer: str
    method: str
    items: int
    annotators: int
    annotations: int
    resolved: int
    open: int
    excluded: int
    manual: int
    new: int
    changed: int
    withdrawn: int
    labels: Mapping[str, int]
    signature: str
    notes: tuple[str, ...]


def adjudicate(tx: Transaction, layer: str | None, settings: Settings) -> Adjudicated:
    selection = Selection(settings.rounds, models=settings.models, as_closed=False)
    answers = counted(tx, layer, selection)
    judgements, scheme, chosen = answers.judgements, answers.weighed.scheme, answers.weighed.layer
    before = read_truth(tx, chosen.name, weighed=answers.weighed)
    if not len(judgements):
        raise StateError(
            " ".join(
                [
                    f"No answers count in layer {quoted(chosen.name)}, so nothing was changed.",
                    *(answers.notes or ["Bring some in with `corpusmith import annotations`."]),
                ]
            )
        )
    result = aggregate(judgements, settings.method, ties=settings.ties, seed=settings.seed)
    report = _report(chosen, settings, answers, result, before)
    layer_id = scheme.layer_ids[chosen.name]
    last = last_adjudication(tx, layer_id)
    summary = {name: value for name, value in asdict(report).items() if name != "labels"}
    run = add_adjudication(tx, layer_id, settings.method, asdict(settings), summary)
    spared = np.empty(0, dtype=np.int64)
    written = add_outcomes(tx, scheme, chosen, _outcomes(answers, result), run, spared)
    if not written and last and last.summary.get("signature") == report.signature:
        tx.discard()
    return report


def _outcomes(answers: Counted, result: Aggregation) -> Outcomes:
    fit, support = result.fit, result.fit.support
    shares, labels = None, ()
    if support is not None and answers.weighed.layer.kind in ("label", "multilabel"):
        labels = tuple(support.options)
        shape = (len(answers.item_ids), len(labels))
        shares = csr_array(
            (support.share.astype(np.float64), (support.item, support.option)), shape=shape
        )
    inputs = fingerprints(answers.weighed, answers.item_ids)
    return Outcomes(
        result.method,
        answers.item_ids,
        fit.answers,
        result.open,
        fit.confidence,
        result.doubts,
        inputs,
        shares,
        labels,
    )


def _report(
    layer: Layer, settings: Settings, answers: Counted, result: Aggregation, before: pd.DataFrame
) -> Adjudicated:
    manual, automatic = before[before["manual"]], before[~before["manual"]]
    free = ~np.isin(answers.item_ids, manual["item_id"].to_numpy())
    truth = np.where(result.open, np.array(None), result.fit.answers)[free]
    earlier = pd.Index(automatic["item_id"]).get_indexer(pd.Index(answers.item_ids[free]))
    had = earlier >= 0
    unanswered = automatic[~automatic["item_id"].isin(answers.item_ids)]
    withdrawn = int(unanswered["inputs"].notna().sum())
    resolved = Counter([*truth, *manual["label"]])
    del resolved[None]
    uses = Counter(dict.fromkeys(layer.active, 0))
    for answer, count in resolved.items():
        for name in layer.answers.labels_in(answer):
            uses[name] += count
    notes = [*answers.notes, *result.notes]
    if stale := int(manual["stale"].notna().sum()):
        notes.append(f"Kept {number_of(stale, 'stale manual decision')}; a person should look.")
    judgements = answers.judgements
    return Adjudicated(
        layer.name,
        settings.method,
        len(judgements.items),
        len(judgements.annotators),
        len(judgements),
        resolved=resolved.total(),
        open=int(result.open[free].sum()) + len(unanswered) - withdrawn,
        excluded=int((manual["status"] == "excluded").sum()),
        manual=len(manual),
        new=int((~had).sum()),
        changed=int((truth[had] != automatic["label"].to_numpy()[earlier[had]]).sum()),
        withdrawn=withdrawn,
        labels=dict(uses),
        signature=signature(
            layer=layer.name,
            method=settings.method,
            ties=settings.ties,
            rounds=answers.rounds or None,
            models="counted" if settings.models else None,
            seed=settings.seed,
            data=judgements.digest(),
        ),
        notes=tuple(notes),
    )
