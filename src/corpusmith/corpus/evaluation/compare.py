"""Comparing files of predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from corpusmith.core.plain import plain
from corpusmith.corpus.evaluation.request import Request
from corpusmith.corpus.evaluation.target import Scope, target_of
from corpusmith.formats.predictions import prediction_files
from corpusmith.metrics import Bootstrap
from corpusmith.significance import PAIRED_TESTS, Comparison, Design, compare_systems
from corpusmith.significance.comparison import check_names


@dataclass(frozen=True)
class Compared:
    scope: Scope
    confidence: float
    comparison: Comparison

    @property
    def notes(self) -> tuple[str, ...]:
        return self.comparison.notes

    def to_dict(self) -> dict[str, object]:
        return {**plain(self.scope), "confidence": self.confidence, **self.comparison.to_dict()}


def compare_files(
    paths: Sequence[str | Path],
    request: Request,
    *,
    metric: str | None = None,
    design: Design | None = None,
    bootstrap: Bootstrap | None = None,
) -> Compared:
    """Test every pair of files, by the metric named or else the official one."""
    design, bootstrap = design or Design(), bootstrap or Bootstrap()
    files = prediction_files(paths, request.reading)
    check_names([file.name for file in files])
    target = target_of(request, files, [metric] if metric else [])
    comparison = compare_systems(
        target.benchmark,
        [target.read(file) for file in files],
        metric or PAIRED_TESTS[design.test].only_for or target.metric,
        target.settings,
        design,
        bootstrap,
        signed=target.scope.signed(),
    )
    return Compared(target.scope, bootstrap.confidence, comparison)
