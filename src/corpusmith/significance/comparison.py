"""Whether the differences between systems on one test set are more than chance."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from corpusmith.core import progress
from corpusmith.core.arrays import Floats
from corpusmith.core.errors import UsageError, counted, listed, quoted
from corpusmith.core.estimate import Estimate
from corpusmith.core.layer import Layer
from corpusmith.core.plain import plain
from corpusmith.core.resampling import percentile_estimate
from corpusmith.metrics import (
    DEFAULT_OVERLAP,
    Benchmark,
    Bootstrap,
    Metric,
    Settings,
    System,
    default_metric,
    evaluate,
    metric_for,
    prepare,
)
from corpusmith.metrics.scores import FEW_UNITS, sign, size_notes, system_notes
from corpusmith.metrics.settings import INTERVAL_RESAMPLES
from corpusmith.significance.corrections import adjust, correction_named
from corpusmith.significance.decision import check_level, detectable, rejects, side
from corpusmith.significance.paired import Duel, Outcome, PairedTest, paired_test

TEST_RESAMPLES = 10_000


@dataclass(frozen=True)
class Design:
    """How differences are tested.

    `alternative` is about the first of a pair: its figure is `greater` or `less`, or it is
    `better` or `worse`, whichever way the metric runs. Without `resamples` there are 10,000,
    or more where the correction for many pairs calls for smaller p-values.
    """

    test: str = "randomisation"
    resamples: int | None = None
    alternative: str = "two-sided"
    significance: float = 0.05
    correction: str = "holm"

    def __post_init__(self) -> None:
        check_level(self.significance)
        side(self.alternative, True)
        object.__setattr__(self, "test", paired_test(self.test).name)
        object.__setattr__(self, "correction", correction_named(self.correction).name)
        if self.resamples is not None and self.resamples < 1:
            raise UsageError(f"--resamples is a count, like 10000, not {self.resamples}.")

    def strictest_level(self, pairs: int) -> float:
        """The level that a lone real difference among `pairs` has to reach."""
        return self.significance / (1 if self.correction == "none" else max(pairs, 1))


@dataclass(frozen=True)
class Pair:
    """`difference` is a's figure minus b's. `better` is a name only when it is significant.

    `detectable` is the smallest true difference that the test would find four times in five.
    """

    a: str
    b: str
    difference: Estimate
    p: float | None
    p_adjusted: float | None = None
    significant: bool = False
    better: str | None = None
    detectable: float | None = None
    exact: bool = False
    statistic: float | None = None
    df: int | None = None


@dataclass(frozen=True)
class Comparison:
    """Each system's figure, and every pair in the order that the systems were given."""

    metric: str
    higher_is_better: bool
    test: str
    alternative: str
    significance: float
    correction: str
    systems: Mapping[str, Estimate]
    pairs: tuple[Pair, ...]
    resamples: int | None = None
    items: int | None = None
    groups: int | None = None
    folds: int | None = None
    sd: Mapping[str, float | None] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    signature: str = ""

    def to_dict(self) -> dict[str, object]:
        fields = {name: value for name, value in vars(self).items() if name != "sd"}
        fields["systems"] = [
            {"name": name, "score": score, **({"sd": self.sd[name]} if self.sd else {})}
            for name, score in self.systems.items()
        ]
        return {name: plain(value) for name, value in fields.items()}


def compare(
    gold: Any,
    systems: Mapping[str, Any],
    *,
    metric: str | None = None,
    test: str = "randomisation",
    resamples: int | None = None,
    alternative: str = "two-sided",
    significance: float = 0.05,
    correction: str = "holm",
    groups: Any = None,
    layer: Layer | None = None,
    kind: str | None = None,
    scale: str | None = None,
    labels: Iterable[object] | None = None,
    positive: Any = None,
    ignore: Any = (),
    beta: float | None = None,
    overlap: float = DEFAULT_OVERLAP,
    soft: Any = None,
    on_invalid: str = "error",
    confidence: float = 0.95,
    seed: int = 0,
) -> Comparison:
    """Test every pair of `systems`, which maps names to predictions as `metrics.score` takes them.

    The metric is computed on the whole test set in every resample. Items, or whole `groups`,
    are assumed to be independent. See `Design` for the test's settings.
    """
    design = Design(test, resamples, alternative, significance, correction)
    benchmark, checked = prepare(
        gold,
        systems,
        metrics=[metric] if metric else [],
        layer=layer,
        kind=kind,
        scale=scale,
        labels=labels,
        groups=groups,
        soft=soft,
        on_invalid=on_invalid,
    )
    settings = Settings(positive, ignore, beta, overlap)
    bootstrap = Bootstrap(INTERVAL_RESAMPLES, confidence, seed)
    return compare_systems(benchmark, checked, metric, settings, design, bootstrap)


def compare_systems(
    benchmark: Benchmark,
    systems: Sequence[System],
    metric: str | None,
    settings: Settings,
    design: Design,
    bootstrap: Bootstrap,
    *,
    ranking: bool = False,
    signed: Mapping[str, object] | None = None,
) -> Comparison:
    """`compare` for checked predictions. A `ranking` needs no intervals of differences.

    `signed` are further entries for the signature.
    """
    check_names([system.name for system in systems], 0 if ranking else 2)
    settings, test = settings.fitted(benchmark.layer), paired_test(design.test)
    name = metric or test.only_for or default_metric(benchmark.layer, settings)
    chosen = metric_for(name, benchmark.layer, settings)
    _check_test(test, chosen, benchmark)
    alternative = side(design.alternative, chosen.higher_is_better)
    matches = list(combinations(systems, 2))
    level = design.strictest_level(len(matches))
    resamples = design.resamples or max(TEST_RESAMPLES, 1000 * math.ceil(0.004 / level))
    scores = [
        evaluate(benchmark, system, settings, bootstrap, [chosen.name], details=False)
        for system in systems
    ]
    notes = [*size_notes(benchmark), *system_notes(scores)]
    pairs, outcomes = [], []
    with progress.task("Testing pairs", len(matches)) as advance:
        for a, b in matches:
            duel = Duel(benchmark, a, b, chosen, settings)
            outcome = None
            if math.isfinite(duel.a - duel.b):
                outcome = test.run(duel, alternative, resamples, bootstrap.seed)
            draws = resamples if test.name == "bootstrap" else bootstrap.resamples
            sampling = replace(bootstrap, resamples=0 if ranking or benchmark.units < 2 else draws)
            pairs.append(_pair(a.name, b.name, duel, outcome, sampling, level, alternative))
            outcomes.append(outcome)
            advance(1)
    notes += _pair_notes(pairs, outcomes, level, ranking)
    notes += _design_notes(test, benchmark, resamples, level, pairs)
    if alternative != "two-sided" and not chosen.higher_is_better:
        meaning = "worse" if alternative == "greater" else "better"
        notes.append(f"Lower {chosen.name} is better, so this asks if the first is {meaning}.")
    directions = [outcome.difference if outcome else 0.0 for outcome in outcomes]
    return Comparison(
        chosen.name,
        chosen.higher_is_better,
        test.name,
        alternative,
        design.significance,
        design.correction,
        {one.name: one[chosen.name] for one in scores},
        decided(pairs, design, chosen.higher_is_better, directions),
        resamples if test.resamples else None,
        len(benchmark.items),
        None if benchmark.groups is None else benchmark.units,
        notes=tuple(notes),
        signature=sign(
            benchmark,
            systems,
            settings,
            bootstrap,
            **(signed or {}),
            metric=chosen.name,
            test=test.name,
            resamples=resamples if test.resamples else None,
            alternative=alternative,
            significance=design.significance,
            correction=design.correction,
        ),
    )


def decided(
    pairs: Sequence[Pair], design: Design, higher_is_better: bool, tested: Sequence[float]
) -> tuple[Pair, ...]:
    """The pairs with their corrected p-values and verdicts.

    `tested` is the difference that each p-value is about. Nobody is called better unless it
    points the same way as the difference that is shown.
    """
    found = []
    adjusted = adjust([pair.p for pair in pairs], design.correction)
    for pair, p, direction in zip(pairs, adjusted, tested, strict=True):
        significant = (
            rejects(p, design.significance) and direction * (pair.difference.value or 0) > 0
        )
        better = pair.a if (direction > 0) == higher_is_better else pair.b
        verdict = better if significant else None
        found.append(replace(pair, p_adjusted=p, significant=significant, better=verdict))
    return tuple(found)


def check_names(names: Sequence[str], fewest: int = 2) -> None:
    if len(names) < fewest:
        raise UsageError("A comparison needs the predictions of at least two systems.")
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise UsageError(f"More than one system is called {listed(twice)}. Name them apart.")


def _check_test(test: PairedTest, metric: Metric, benchmark: Benchmark) -> None:
    if test.only_for not in (None, metric.name):
        raise UsageError(
            f"The {test.title} is a test of {test.only_for}, not of {metric.name}. "
            f"Use --metric {test.only_for}, or --test randomisation."
        )
    if test.name == "bootstrap" and benchmark.units < 2:
        raise UsageError("The bootstrap test needs several items or groups to resample, not one.")
    if not test.resamples and benchmark.units < len(benchmark.items):
        raise UsageError(
            f"The {test.title} needs independent items, and these come in groups. "
            "Use --test randomisation, which swaps whole groups."
        )


def _pair(
    a: str,
    b: str,
    duel: Duel,
    outcome: Outcome | None,
    bootstrap: Bootstrap,
    level: float,
    alternative: str,
) -> Pair:
    if outcome is None:
        whose = quoted(a if math.isnan(duel.a) else b)
        reason = f"the {duel.metric.name} of {whose} is undefined: {duel.metric.undefined}"
        return Pair(a, b, Estimate(None, undefined=reason), None)
    draws: Floats = np.empty(0)
    if bootstrap.resamples:
        draws = duel.bootstrap_differences(bootstrap.resamples, bootstrap.seed)
        draws = draws[np.isfinite(draws)]
    spread = float(draws.std(ddof=1)) if len(draws) > 1 and np.ptp(draws) > 0 else 0.0
    reachable = spread > 0 and outcome.least_p <= level
    return Pair(
        a,
        b,
        percentile_estimate(duel.a - duel.b, draws, bootstrap.confidence, ""),
        outcome.p,
        detectable=detectable(spread, level, alternative) if reachable else None,
        exact=outcome.exact,
    )


def _pair_notes(
    pairs: Sequence[Pair], outcomes: Sequence[Outcome | None], level: float, brief: bool
) -> list[str]:
    close, uneven = [], []
    for pair, outcome in zip(pairs, outcomes, strict=True):
        if outcome is not None:
            names = f"{quoted(pair.a)} and {quoted(pair.b)}"
            if outcome.least_p > level:
                close.append(names)
            if not math.isclose(outcome.difference, pair.difference.value or 0, abs_tol=1e-12):
                uneven.append(names)
    notes = []
    if close and not brief:
        notes.append(f"{_some(close)} differ on so few items that no outcome could be significant.")
    if uneven:
        notes.append(
            f"{_some(uneven)} do not predict the same labels outside the truth. Each score "
            "averages over its own system's labels, and the test over those of both."
        )
    return notes


def _some(pairs: Sequence[str]) -> str:
    return pairs[0] + (f", like {counted(len(pairs) - 1, 'more pair')}," if pairs[1:] else "")


def _design_notes(
    test: PairedTest, benchmark: Benchmark, resamples: int, level: float, pairs: Sequence[Pair]
) -> list[str]:
    notes = []
    if 1 / (resamples + 1) > level and not all(pair.exact for pair in pairs):
        notes.append(
            f"With {counted(resamples, 'resample')} p cannot fall to {level:.2g}, which one "
            f"difference among {counted(len(pairs), 'pair')} needs. Raise --resamples."
        )
    if test.name == "bootstrap" and benchmark.units < FEW_UNITS:
        notes.append(
            "With so little to resample the bootstrap test finds too many differences. "
            "The randomisation test keeps its level at any size."
        )
    return notes
