import pytest

from corpusmith.significance import compare_folds, fold_mean

# scikit-learn's example plot_grid_search_stats: the ROC AUC, in 25ths, of its two best models
# on ten repeats of ten folds. It prints t 0.750 and p 0.227, and uncorrected 2.611 and 0.005.
FIRST = """
    23 18 19 23 25 25 25 25 24 25 24 25 25 23 21 23 25 25 20 25 20 23 22 23 25 25 22 23 25 25 20
    24 21 25 25 25 25 24 23 25 25 23 25 23 25 19 25 25 25 25 25 21 25 25 25 18 23 25 25 25 23 23
    25 25 20 22 25 23 24 25 24 23 21 23 25 25 25 22 23 23 25 23 24 25 18 25 25 25 25 19 24 22 25
    18 23 25 24 25 25 21
"""
SECOND = """
    24 21 19 23 25 24 24 25 23 25 23 24 24 22 20 24 25 25 20 25 21 24 21 25 25 24 21 22 25 25 21
    23 21 25 24 25 25 23 22 25 24 23 25 23 25 19 25 23 25 25 25 20 24 24 25 17 24 23 25 25 23 23
    25 20 21 22 24 23 24 25 24 22 20 21 25 24 25 23 23 23 24 25 23 25 17 25 25 25 25 19 24 23 25
    19 23 25 23 23 25 21
"""


@pytest.mark.parametrize(("ratio", "t", "p"), [(10 / 90, 0.750, 0.227), (0, 2.611, 0.005)])
def test_the_corrected_t_test_gives_scikit_learns_figures(ratio, t, p):
    scores = {"a": FIRST, "b": SECOND}
    scores = {name: [int(one) / 25 for one in text.split()] for name, text in scores.items()}
    (pair,) = compare_folds(scores, test_ratio=ratio, alternative="greater").pairs
    assert (pair.statistic, pair.p, pair.df) == pytest.approx((t, p, 99), abs=0.00051)


def test_the_correction_uses_the_number_of_folds():
    (pair,) = compare_folds({"a": [2, 4, 6], "b": [1, 2, 3]}, test_ratio=1 / 2).pairs
    error = (1 / 3 + 1 / 2) ** 0.5
    assert pair.statistic == pytest.approx(2 / error)
    assert pair.difference.high == pytest.approx(2 + 4.302653 * error)


def test_lower_errors_are_better_over_folds_too():
    scores = {"a": [1.0, 1.1, 0.9, 1.0], "b": [2.0, 2.0, 2.1, 1.9]}
    assert compare_folds(scores, test_ratio=1 / 3, metric="mae").pairs[0].better == "a"


@pytest.mark.parametrize(("other", "p"), [([0.3, 0.2, 0.9], 1), ([0.2, 0.1, 0.8], 2 / 8)])
def test_differences_that_do_not_vary_never_give_p_of_zero(other, p):
    assert compare_folds({"a": [0.3, 0.2, 0.9], "b": other}, test_ratio=1 / 2).pairs[0].p == p


def test_a_score_that_is_undefined_in_one_fold_has_no_mean():
    assert "1 fold of 3" in fold_mean([0.5, None, 0.7], 1 / 2).mean.undefined
