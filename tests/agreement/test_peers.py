"""Seeded random studies: equal to the peers, and blind to order and names."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from corpusmith import agreement
from corpusmith.agreement import distances, pooled, tally, verification

SEEDS = range(8)
SCALES = ["nominal", "ordinal", "interval", "ratio"]
QUICK = {"resamples": 100}


def peer_alpha(ratings, scale):
    return krippendorff.alpha(np.array(ratings, dtype=float).T, level_of_measurement=scale)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("seed", SEEDS)
def test_alpha_equals_the_krippendorff_package(rated, simulated, seed, scale):
    ratings = simulated(seed, annotators=2 + seed, labels=2 + seed, missing=seed / 12)
    ours = agreement.alpha(rated(ratings), scale=scale, **QUICK)
    assert ours.value == approx(peer_alpha(ratings, scale), abs=1e-12)


@pytest.mark.parametrize("scale", SCALES)
def test_the_paths_for_many_values_give_the_same_alpha(rated, simulated, monkeypatch, scale):
    ratings = simulated(1, items=400, labels=30, missing=0.2)
    ratings[ratings == 1] = 0
    exact = agreement.alpha(rated(ratings), scale=scale)
    monkeypatch.setattr(distances, "FEW_VALUES", 5)
    monkeypatch.setattr(pooled, "_FEW_RANKS", 5)
    monkeypatch.setattr(tally, "CHUNK", 50)
    large = agreement.alpha(rated(ratings), scale=scale)
    assert large.value == approx(peer_alpha(ratings, scale), abs=1e-11)
    assert (large.low, large.high) == approx((exact.low, exact.high), abs=0.01)


def test_interval_alpha_keeps_its_precision_far_from_zero(rated, simulated):
    ratings = simulated(3)
    moved = agreement.alpha(rated(ratings + 1e12), scale="interval", **QUICK)
    assert moved.value == approx(peer_alpha(ratings, "interval"), abs=1e-9)


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
@pytest.mark.parametrize("seed", SEEDS)
def test_cohen_and_light_equal_scikit_learn(rated, simulated, seed, weights):
    ratings, scheme = simulated(seed, annotators=3, missing=0.2), [1, 2, 7, 3, 4]
    frame, kappas = rated(ratings), []
    for a, b in combinations(range(3), 2):
        both = np.array([row[[a, b]] for row in ratings if row[a] and row[b]], dtype=int)
        kappas.append(cohen_kappa_score(*both.T, weights=weights, labels=scheme))
    options = {"weights": weights, "labels": scheme, **QUICK}
    assert agreement.cohen(frame[frame.annotator != "a2"], **options).value == approx(kappas[0])
    assert agreement.coefficient(frame, "light", **options).value == approx(np.mean(kappas))


@pytest.mark.parametrize(("name", "method"), [("fleiss", "fleiss"), ("bennett", "randolph")])
@pytest.mark.parametrize("seed", SEEDS)
def test_fleiss_and_bennett_equal_statsmodels(rated, simulated, seed, name, method):
    ratings = simulated(seed, annotators=2 + seed)
    expected = fleiss_kappa(aggregate_raters(ratings.astype(int))[0], method=method)
    assert agreement.coefficient(rated(ratings), name, **QUICK).value == approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_neither_values_nor_intervals_depend_on_row_order_or_names(rated, simulated, seed):
    frame = rated(simulated(seed, annotators=2 + seed % 4, missing=0.15))
    rng = np.random.default_rng(seed)
    other = frame.sample(frac=1, random_state=seed)
    for column in ("item", "annotator"):
        names = other[column].unique()
        other[column] = other[column].map(dict(zip(names, rng.permutation(names), strict=True)))
    names = ["alpha", "percent", "fleiss", "conger", "light", "bennett", "gwet", "icc"]
    names += [] if seed % 4 else ["cohen", "scott"]
    first, second = (agreement.measure(f, names, scale="ordinal", **QUICK) for f in (frame, other))
    for name, figure in first.measures.items():
        assert second[name].to_dict() == approx(figure.to_dict()), name


@pytest.mark.parametrize("scale", SCALES)
def test_verify_gives_the_packages_figure(rated, simulated, scale):
    ratings = simulated(0, missing=0.3)
    check = agreement.verify(rated(ratings), scale=scale)
    assert check.agrees
    assert check.theirs == approx(peer_alpha(ratings, scale))


def test_verify_covers_label_sets(rated):
    check = agreement.verify(rated([[["x"], ["x"]], [[], []], [["x", "y"], ["y"]], [[], ["y"]]]))
    assert check.theirs == approx(6 / 13)


def test_verify_notices_a_wrong_alpha(rated, simulated, monkeypatch):
    monkeypatch.setattr(distances, "midranks", lambda counts: np.cumsum(counts, axis=-1))
    monkeypatch.setattr(pooled, "_FEW_RANKS", 0)
    assert not agreement.verify(rated(simulated(0)), scale="ordinal").agrees


def test_verify_takes_only_as_many_items_as_the_package_can_hold(rated, monkeypatch):
    monkeypatch.setattr(verification, "_CELLS", 10 * 20**2)
    check = agreement.verify(rated(np.random.default_rng(0).random((50, 2))))
    assert (check.items, check.of_items, check.agrees) == (10, 50, True)
