"""Scoring out-of-fold predictions on each fold of a release's cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from corpusmith.core import progress
from corpusmith.core.arrays import Ints
from corpusmith.core.errors import DataError, StateError, counted, listed
from corpusmith.core.estimate import Estimate
from corpusmith.core.labels import as_number
from corpusmith.corpus.evaluation.bounds import Bound, Wanted, bounds_of
from corpusmith.corpus.evaluation.target import Target, other_layers
from corpusmith.formats.headers import header_key
from corpusmith.formats.predictions import PredictionFile, predictions_in
from corpusmith.formats.release import Fold
from corpusmith.metrics import METRICS, Bootstrap, System, evaluate
from corpusmith.metrics.cells import as_ids
from corpusmith.significance.folds import fold_mean

_NO_INTERVALS = Bootstrap(resamples=0)


@dataclass(frozen=True)
class FoldScores:
    """A system's mean over the folds for each metric, with the SD and each fold's figure."""

    name: str
    metrics: Mapping[str, Estimate]
    sd: Mapping[str, float | None]
    folds: Mapping[str, Sequence[float | None]]
    notes: tuple[str, ...] = ()


class CrossValidation:
    """The folds of a target, and each file's predictions for each repeat."""

    def __init__(self, target: Target, files: Sequence[PredictionFile]) -> None:
        release, items = target.request.required_release(), target.benchmark.items
        repeats = sorted({fold.repeat for fold in release.folds})
        self.target, self.notes = target, []
        self.runs = [self._read(file, repeats) for file in files]
        if any(len(run) < len(repeats) for run in self.runs):
            self.notes.append(
                f"The release has {len(repeats)} repeats, and a file without a `repeat` field "
                "answers only the first, so only its folds are scored."
            )
            self.runs, repeats = [{repeats[0]: run[repeats[0]]} for run in self.runs], repeats[:1]
        self.folds: list[tuple[Fold, Ints]] = []
        for fold in release.folds:
            rows = np.sort(items.get_indexer(as_ids(fold.items)))
            if fold.repeat in repeats and (rows >= 0).any():
                self.folds.append((fold, rows[rows >= 0]))
        if len(self.folds) < 2 * len(repeats):
            raise StateError("Fewer than two folds have any truth in this layer.")
        self.test_ratio = 1 / (len(self.folds) / len(repeats) - 1)

    @property
    def systems(self) -> list[System]:
        return [system for run in self.runs for system in run.values()]

    def scores(self, metrics: Sequence[str], confidence: float) -> list[FoldScores]:
        benchmark, settings, found = self.target.benchmark, self.target.settings, []
        with progress.task("Scoring folds", len(self.runs) * len(self.folds)) as advance:
            for run in self.runs:
                each = []
                for fold, rows in self.folds:
                    own = benchmark.take(rows), run[fold.repeat].take(rows)
                    scores = evaluate(*own, settings, _NO_INTERVALS, metrics, details=False)
                    each.append(scores.metrics)
                    advance(1)
                notes = tuple(note for system in run.values() for note in system.notes)
                summary = self._summary(next(iter(run.values())).name, each, confidence)
                found.append(replace(summary, notes=notes))
        return found

    def bounds(
        self, wanted: Wanted, metrics: Sequence[str], bootstrap: Bootstrap
    ) -> tuple[tuple[Bound, ...], list[str]]:
        """Each fold's baselines are fitted on the other folds."""
        pool, each, notes = self.target.part, dict[str, list[Bound]](), list[str]()
        for fold, rows in self.folds if wanted else ():
            rest = pool.select(pool.items.difference(list(fold.items)).tolist(), "the other folds")
            scored = replace(self.target, benchmark=self.target.benchmark.take(rows))
            found, said = bounds_of(scored, wanted, metrics, replace(bootstrap, resamples=0), rest)
            notes += said
            for bound in found:
                each.setdefault(bound.name, []).append(bound)
        bounds = []
        for name, found_in in each.items():
            if len(found_in) == len(self.folds):
                figures = [bound.metrics for bound in found_in]
                means = self._summary(name, figures, bootstrap.confidence).metrics
                bounds.append(replace(found_in[0], metrics=means))
        return tuple(bounds), list(dict.fromkeys(notes))

    def _summary(
        self, name: str, each: Sequence[Mapping[str, Estimate]], confidence: float
    ) -> FoldScores:
        shared = [metric for metric in each[0] if all(metric in figures for figures in each)]
        values = {metric: [figures[metric].value for figures in each] for metric in shared}
        means = {
            metric: fold_mean(folds, self.test_ratio, confidence, METRICS[metric].limits)
            for metric, folds in values.items()
        }
        return FoldScores(
            name,
            {metric: one.mean for metric, one in means.items()},
            {metric: one.sd for metric, one in means.items()},
            values,
        )

    def _read(self, file: PredictionFile, repeats: Sequence[int]) -> dict[int, System]:
        target, layer = self.target, self.target.benchmark.layer
        if file.is_tagged:
            return {repeats[0]: target.read(file)}
        table, findings = file.table(layer, other_layers(target.request.release, layer))
        columns = [
            c for name, c in table.prefixed("extra:").items() if header_key(name) == "repeat"
        ]
        if not columns:
            return {repeats[0]: target.check(predictions_in(file, table, layer, findings))}
        given = columns[0].map(as_number)
        if set(given.values) != set(repeats):
            raise DataError(
                f"{table.name} has the repeats {listed(columns[0].values)}, and the release has "
                f"{counted(len(repeats), 'repeat')}, counted from 1. Give predictions for each."
            )
        systems = {}
        for repeat in repeats:
            rows = table.take(given.cells() == repeat)
            own = predictions_in(file, rows, layer, findings)
            systems[repeat] = target.check(replace(own, source=f"{table.name}, repeat {repeat},"))
        return systems
