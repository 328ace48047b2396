"""What the truth may not hold, whatever the votes say."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from corpusmith.aggregation.task import Fit
from corpusmith.core.arrays import Bools
from corpusmith.core.layer import Layer
from corpusmith.core.spans import Span


def without_retired(layer: Layer, fit: Fit) -> tuple[Fit, Bools]:
    """Take retired labels out, and say where. A single label gives way to no answer at all.

    The runner-up does not step in: most of those who saw the item did not choose it.
    """
    retired = set(layer.retired)
    if not retired:
        return fit, np.zeros(len(fit.answers), dtype=bool)
    if layer.kind == "label":
        found = np.array([answer in retired for answer in fit.answers], dtype=bool)
        return replace(fit, answers=np.where(found, np.array(None), fit.answers)), found
    return _keeping(fit, lambda _, member: retired.isdisjoint(layer.answers.labels_in((member,))))


def within_spans(fit: Fit, spans: Mapping[int, tuple[Span, ...]]) -> tuple[Fit, Bools]:
    """Take out relations with an end that is not in their item's span truth, and say where."""
    if not spans:
        return fit, np.zeros(len(fit.answers), dtype=bool)
    return _keeping(fit, lambda at, link: at not in spans or {*link[:2]} <= {*spans[at]})


def _keeping(fit: Fit, admitted: Callable[[int, Any], bool]) -> tuple[Fit, Bools]:
    answers, cut = fit.answers.copy(), np.zeros(len(fit.answers), dtype=bool)
    for position, answer in enumerate(fit.answers):
        answers[position] = kept = tuple(each for each in answer if admitted(position, each))
        cut[position] = len(kept) < len(answer)
    return replace(fit, answers=answers), cut
