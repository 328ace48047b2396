"""The truth that a method reached."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from corpusmith.aggregation.task import Fit
from corpusmith.core.arrays import Bools, Ints
from corpusmith.core.errors import UsageError
from corpusmith.core.judgements import Judgements


@dataclass(frozen=True, eq=False)
class Aggregation:
    """One answer per item. The arrays of `fit`, `open` and `doubts` run along the items."""

    method: str
    judgements: Judgements
    fit: Fit
    open: Bools
    doubts: Ints
    notes: tuple[str, ...] = ()

    @cached_property
    def labels(self) -> "pd.Series[Any]":
        """The truth by item; missing where the item is open."""
        answers = self.fit.answers.copy()
        answers[self.open] = None
        kind = float if self.judgements.layer.kind == "number" else object
        return pd.Series(answers, self._items, dtype=kind, name="label")

    @property
    def confidence(self) -> "pd.Series[float]":
        """How sure the method is of each item's answer, from 0 to 1."""
        return pd.Series(self.fit.confidence, self._items, name="confidence")

    @property
    def reliability(self) -> "pd.Series[float]":
        """How far each annotator can be trusted, from 0 to 1."""
        names = pd.Index(self.judgements.annotators, name="annotator").infer_objects()
        return pd.Series(self.fit.reliability, names, name="reliability")

    @property
    def distribution(self) -> pd.DataFrame:
        """The soft labels: a row per item and a column per label."""
        support, layer = self.fit.support, self.judgements.layer
        if support is None or layer.kind not in ("label", "multilabel"):
            raise UsageError(f"A {layer.kind} layer has no distribution over labels.")
        table = np.zeros((len(self._items), len(support.options)))
        table[support.item, support.option] = support.share
        return pd.DataFrame(table, self._items, pd.Index(support.options, name="label"))

    @cached_property
    def _items(self) -> "pd.Index[Any]":
        return pd.Index(self.judgements.items, name="item").infer_objects()
