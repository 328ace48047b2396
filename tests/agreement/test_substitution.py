import json

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.stats import ttest_1samp

from corpusmith import agreement
from corpusmith.core.errors import DataError


@pytest.mark.parametrize("name", ["alt-test-mtbench", "alt-test-cebab_stars"])
def test_the_authors_published_results_are_reproduced(rated, data, name):
    path = data.parent / "reference" / "methods.json"
    if not path.is_file():
        pytest.skip(f"the authors' ratings are not at {path}")
    case = next(case for case in json.loads(path.read_text(encoding="utf-8")) if case["id"] == name)
    given = case["data"]
    scale = {"accuracy": "nominal", "neg_rmse": "interval"}[given["score"]]
    for model, answers in given["llms"].items():
        frame = rated([[own, *row] for own, row in zip(answers, given["ratings"], strict=True)])
        result = agreement.alt_test(frame, "a0", epsilon=given["epsilon"], scale=scale)
        assert {
            "winning_rate": result.winning_rate,
            "advantage_probability": result.advantage_probability.value,
        } == approx(case["expected"][model], abs=case["tolerance"])


@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval"])
def test_each_p_value_is_scipys_t_test_on_the_papers_wins(rated, simulated, scale):
    ratings = simulated(0, items=60).astype(int)
    result = agreement.alt_test(rated(ratings), "a0", scale=scale)
    for human, contest in enumerate(result.annotators, start=1):
        gaps = ratings[:, [0, human], None] - np.delete(ratings, [0, human], axis=1)[:, None]
        model, own = (gaps != 0 if scale == "nominal" else gaps**2).sum(axis=2).T
        advantage = (own <= model).astype(int) - (model <= own)
        assert contest.p == approx(ttest_1samp(advantage, 0.2, alternative="less").pvalue)


def test_a_model_that_always_ties_passes_without_a_p_of_zero(rated):
    result = agreement.alt_test(rated([["a"] * 4, ["b"] * 4] * 20), "a0")
    assert result.passed
    assert [contest.p for contest in result.annotators] == approx([0.8**40] * 3)
    assert result.advantage_probability.low < 1


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("a", "b"), (["x", "y"], ["x"]), ([(0, 4, "A")], [(0, 5, "A")]), (1.5, 1.6)],
)
def test_on_every_kind_a_wrong_model_fails_and_a_right_one_passes(rated, right, wrong):
    failed = agreement.alt_test(rated([[wrong, right, right, right]] * 30), "a0")
    assert (failed.passed, failed.winning_rate, failed.advantage_probability.value) == (False, 0, 0)
    assert agreement.alt_test(rated([[right, right, right, wrong]] * 30), "a0").winning_rate == 1


def test_humans_with_few_items_are_references_only(rated):
    ratings = [["a", "a", "a", "a" if item < 5 else None] for item in range(30)]
    result = agreement.alt_test(rated([*ratings, [None, "a", "a"], ["a", "a"]]), "a0")
    assert [contest.annotator for contest in result.annotators] == ["a1", "a2"]
    assert (result.items, result.dropped, len(result.notes)) == (30, 2, 2)
    with pytest.raises(DataError, match="most that anyone has is 29"):
        agreement.alt_test(rated(ratings[1:]), "a0")
    with pytest.raises(DataError, match="has no answers"):
        agreement.alt_test(rated(ratings), "gpt")
