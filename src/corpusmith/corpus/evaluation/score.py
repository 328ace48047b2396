"""Scoring files of predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from corpusmith.core.plain import plain
from corpusmith.corpus.evaluation.request import Request
from corpusmith.corpus.evaluation.target import Scope, target_of
from corpusmith.formats.predictions import prediction_files
from corpusmith.metrics import Bootstrap, Scores, evaluate
from corpusmith.metrics.scores import sign, size_notes, system_notes


@dataclass(frozen=True)
class Scored:
    """`metric` is the one to look at first. `chosen` says that the user named the metrics."""

    scope: Scope
    items: int
    groups: int | None
    metric: str
    chosen: bool
    confidence: float
    systems: tuple[Scores, ...]
    notes: tuple[str, ...]
    signature: str

    def to_dict(self) -> dict[str, object]:
        fields = {name: value for name, value in vars(self).items() if name not in _HIDDEN}
        return {**plain(self.scope), **plain(fields)}


_HIDDEN = ("scope", "chosen")


def score_files(
    paths: Sequence[str | Path],
    request: Request,
    *,
    metrics: Sequence[str] = (),
    bootstrap: Bootstrap | None = None,
) -> Scored:
    """Each file's scores by the metrics named, or by all that apply."""
    files, bootstrap = prediction_files(paths, request.reading), bootstrap or Bootstrap()
    target = target_of(request, files, metrics)
    benchmark, settings = target.benchmark, target.settings
    systems = [target.read(file) for file in files]
    scores = [evaluate(benchmark, system, settings, bootstrap, metrics) for system in systems]
    return Scored(
        target.scope,
        len(benchmark.items),
        None if benchmark.groups is None else benchmark.units,
        target.metric if target.metric in scores[0].metrics else next(iter(scores[0])),
        bool(metrics),
        bootstrap.confidence,
        tuple(scores),
        (*size_notes(benchmark), *system_notes(scores)),
        sign(benchmark, systems, settings, bootstrap, **target.scope.signed()),
    )
