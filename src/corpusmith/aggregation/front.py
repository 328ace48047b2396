"""`aggregate`: check the request, run the method, and say which items stay open."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from corpusmith.aggregation.admissible import without_retired
from corpusmith.aggregation.doubts import Doubt
from corpusmith.aggregation.registry import METHODS
from corpusmith.aggregation.result import Aggregation
from corpusmith.aggregation.task import Fit, Task
from corpusmith.core.errors import DataError, UsageError, choose, quoted
from corpusmith.core.judgements import Judgements
from corpusmith.core.kinds import Answer

Known: TypeAlias = "Mapping[Any, object] | pd.Series[Any] | None"


def aggregate(
    answers: pd.DataFrame | Judgements,
    method: str = "majority",
    *,
    ties: str = "leave",
    seed: int = 0,
    known: Known = None,
    kind: str | None = None,
    scale: str | None = None,
    labels: Iterable[object] | None = None,
) -> Aggregation:
    """One answer per item, from a long frame of `item`, `annotator` and `label`.

    A tie leaves its item open, unless `ties` is "random". `known` maps items to answers that
    are already settled, and these stand. `kind`, `scale` and `labels` describe a frame's layer.
    """
    fits = choose(METHODS, method, "method").fits
    if ties not in ("leave", "random"):
        raise UsageError(f'--ties is "leave" or "random", not {quoted(ties)}.')
    if isinstance(answers, pd.DataFrame):
        answers = Judgements.from_frame(answers, kind=kind, scale=scale, labels=labels)
    if not len(answers):
        raise DataError("There are no answers to combine.")
    task = Task(answers, _by_position(answers, known), seed)
    fit, retired = without_retired(answers.layer, fits[answers.layer.kind](task))
    fit = _with_known(fit, task.known)
    left_open = (fit.tied & (ties == "leave")) | pd.isna(fit.answers)
    doubts = fit.tied * Doubt.TIE.value | retired * Doubt.RETIRED.value
    return Aggregation(method, answers, fit, left_open, doubts, fit.notes)


def _by_position(judgements: Judgements, known: Known) -> dict[int, Answer]:
    """Known answers, parsed. Those of items that nobody answered can teach nothing."""
    given = pd.Series(known, dtype=object).dropna()
    if given.empty:
        return {}
    positions = pd.Index(judgements.items).get_indexer(given.index)
    parse = judgements.layer.answers.parse
    return {int(at): parse(cell) for at, cell in zip(positions, given, strict=True) if at >= 0}


def _with_known(fit: Fit, known: Mapping[int, Answer]) -> Fit:
    answers, settled = fit.answers.copy(), np.zeros(len(fit.tied), dtype=bool)
    for position, answer in known.items():
        answers[position], settled[position] = answer, True
    confidence = np.where(settled, 1.0, fit.confidence)
    return replace(fit, answers=answers, confidence=confidence, tied=fit.tied & ~settled)
