"""The truth: reaching it, and reading it."""

from collections.abc import Sequence

import pandas as pd

from corpusmith.corpus.adjudication import Adjudicated, Settings, adjudicate
from corpusmith.corpus.workflow import Workflow
from corpusmith.store.truth import read_truth


class Truth(Workflow):
    def adjudicate(
        self,
        layer: str | None = None,
        *,
        method: str = "majority",
        rounds: Sequence[str] | None = None,
        models: bool = False,
        ties: str = "leave",
        seed: int = 0,
    ) -> Adjudicated:
        """Decide every item that has counted answers. Manual decisions stay as they are."""
        rounds = [rounds] if isinstance(rounds, str) else list(rounds or ())
        with self._store.writing("adjudicate") as tx:
            return adjudicate(tx, layer, Settings(method, rounds, models, ties, seed))

    def frame(self, layer: str | None = None) -> pd.DataFrame:
        """`label`, `status`, `confidence`, `method`, `manual` and `stale`, indexed by item."""
        with self._store.reading() as tx:
            truth = read_truth(tx, layer)
        return truth[["label", "status", "confidence", "method", "manual", "stale"]]
