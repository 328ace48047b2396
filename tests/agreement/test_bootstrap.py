import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from statsmodels.stats.inter_rater import cohens_kappa

from corpusmith import agreement
from corpusmith.agreement import bootstrap
from corpusmith.core.errors import UsageError


def test_on_many_items_the_interval_is_the_large_sample_one(rated):
    table = np.array([[880, 140, 180], [100, 400, 100], [20, 60, 120]])
    ratings = [cell for cell, count in np.ndenumerate(table) for _ in range(count)]
    ours, peer = agreement.cohen(rated(ratings)), cohens_kappa(table)
    assert (ours.low, ours.high) == approx((peer.kappa_low, peer.kappa_upp), abs=0.003)


@pytest.mark.parametrize("name", ["alpha", "percent", "fleiss", "cohen", "conger", "gwet", "icc"])
def test_no_disagreement_is_not_certainty_but_more_items_come_closer(rated, name):
    few, many = (agreement.coefficient(rated([[1, 1], [2, 2]] * n), name) for n in (5, 100))
    assert (few.value, few.high) == (1, 1)
    assert few.low < 0.85 < 0.95 < many.low < 1


def test_no_agreement_is_not_certainty_either(typed):
    figure = agreement.percent(typed("a b a b", "b a b a"))
    assert (figure.low, figure.value) == (0, 0)
    assert figure.high > 0.3


def test_a_single_item_gives_a_wide_interval(typed):
    figure = agreement.percent(typed("a", "a", "b"))
    assert figure.high - figure.low > 0.4


def test_the_seed_and_the_confidence_are_obeyed(rated, simulated):
    frame = rated(simulated(0))
    first = agreement.alpha(frame)
    assert agreement.alpha(frame, seed=0) == first
    assert agreement.alpha(frame, seed=1).low != first.low
    assert agreement.alpha(frame, confidence=0.5).low > first.low
    with pytest.raises(UsageError, match="between 0 and 1"):
        agreement.alpha(frame, confidence=95)


def test_buckets_give_the_interval_that_single_items_do(rated, monkeypatch):
    rng = np.random.default_rng(0)
    frame = rated(rng.normal(size=(3000, 1)) + rng.normal(size=(3000, 2)))
    bucketed = agreement.alpha(frame)
    monkeypatch.setattr(bootstrap, "_BUCKETS", 3000)
    whole = agreement.alpha(frame)
    assert (bucketed.low, bucketed.high) == approx((whole.low, whole.high), abs=0.004)


def test_sparse_columns_give_the_same_figures(rated, simulated, monkeypatch):
    frame, names = rated(simulated(0, missing=0.2)), ["alpha", "fleiss", "conger", "light"]
    dense = agreement.measure(frame, names)
    monkeypatch.setattr(bootstrap, "CHUNK", 0)
    monkeypatch.setattr(bootstrap, "_chunks", lambda total, size: [slice(0, total)])
    sparse = agreement.measure(frame, names)
    for name in names:
        assert sparse[name].to_dict() == approx(dense[name].to_dict())
