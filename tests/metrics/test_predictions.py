import numpy as np
import pandas as pd
import pytest

from corpusmith import Layer, metrics
from corpusmith.core.errors import DataError

GOLD = pd.Series(list("aabb"), index=["i1", "i2", "i3", "i4"])


def predicted(labels, ids=GOLD.index):
    return pd.Series(list(labels), index=list(ids))


def test_a_label_outside_the_scheme_is_refused_or_counted_as_wrong():
    with pytest.raises(metrics.PredictionsError, match='item "i4": "c" is not a label'):
        metrics.score(GOLD, predicted("aabc"), labels=list("ab"))
    scores = metrics.score(GOLD, predicted("aabc"), labels=list("ab"), on_invalid="wrong")
    assert scores["macro_f1"].value == pytest.approx(5 / 6)
    assert scores["micro_f1"].value == scores["accuracy"].value == 0.75
    assert scores.invalid == 1
    assert scores.confusion.cells["b", "(invalid)"] == 1


def test_without_a_scheme_a_stray_label_counts_as_in_scikit_learn_with_a_note():
    scores = metrics.score(GOLD, predicted("aabc"))
    assert scores["macro_f1"].value == pytest.approx(5 / 9)
    assert any('nowhere in the truth: "c"' in note for note in scores.notes)


@pytest.mark.parametrize(
    ("given", "kind", "accuracy"),
    [
        (predicted("aab", ["i1", "i2", "i3"]), "missing", 0.75),
        (predicted("aabba", [*GOLD.index, "i9"]), "unknown_id", 1),
        (predicted("aabba", [*GOLD.index, "i4"]), "repeated_id", 0.75),
        (predicted(["a", "a", "b", np.nan]), "blank", 0.75),
        (predicted(["a", "a", "b", " "]), "blank", 0.75),
        (predicted(["a", "a", "b", ["a", "b"]]), "unreadable", 0.75),
    ],
)
def test_each_fault_is_refused_or_counted_as_wrong(given, kind, accuracy):
    with pytest.raises(metrics.PredictionsError) as refusal:
        metrics.score(GOLD, given)
    assert [(fault.kind, fault.count) for fault in refusal.value.faults] == [(kind, 1)]
    assert metrics.score(GOLD, given, on_invalid="wrong")["accuracy"].value == accuracy


def test_predictions_for_other_items_altogether_are_never_scored():
    with pytest.raises(metrics.PredictionsError, match="None of its ids"):
        metrics.score(GOLD, list("aabb"), on_invalid="wrong")


def test_ids_with_leading_zeros_are_different_items():
    gold = predicted("abc", ["007", "7", "08"])
    assert metrics.score(gold, predicted("cba", ["08", 7, "007"]))["accuracy"].value == 1
    with pytest.raises(metrics.PredictionsError, match='"08"'):
        metrics.score(gold, predicted("abc", ["007", "7", "8"]))


def test_other_spellings_of_a_label_are_that_label():
    layer = Layer("q", labels=("Yes", "1"), aliases={"ja": "Yes"})
    scores = metrics.score(["Yes", "Yes", 1], [" yes", "ja", "1.0"], layer=layer)
    assert scores["accuracy"].value == 1


def test_items_without_truth_are_left_out_with_a_note():
    scores = metrics.score(predicted(["a", "a", "b", None]), predicted("aaba"))
    assert (scores.items, scores["accuracy"].value) == (3, 1)
    assert "lack of a truth: 1 item" in scores.notes[0]


def test_truth_given_twice_is_refused():
    with pytest.raises(DataError, match='more than once: "x"'):
        metrics.score(predicted("ab", "xx"), predicted("a", "x"))


@pytest.mark.parametrize("bad", [np.nan, np.inf, "high"])
def test_an_unusable_number_counts_as_the_far_end_of_the_truth(bad):
    with pytest.raises(metrics.PredictionsError):
        metrics.score([1.5, 2, 5], [1.5, bad, 5])
    assert metrics.score([1.5, 2, 5], [1.5, bad, 5], on_invalid="wrong")["mae"].value == 1


def test_a_missing_label_set_is_wrong_even_where_the_truth_is_empty():
    scores = metrics.score({"x": [], "y": ["a"]}, {"y": ["a"]}, on_invalid="wrong")
    assert scores["accuracy"].value == 0.5


@pytest.mark.parametrize("bad", [(6, 11, "A"), (7, 7, "A"), (-1, 3, "A")])
def test_bad_offsets_are_refused_or_spurious(bad):
    gold = pd.Series({"x": [(0, 4, "A"), (6, 10, "A")]})
    benchmark = metrics.benchmark_of(gold, metrics.infer_layer(gold), texts={"x": "Oslo, Rome"})
    given = metrics.Predictions("p", pd.Series({"x": [(0, 4, "A"), bad]}))
    with pytest.raises(metrics.PredictionsError, match="span"):
        metrics.accept(benchmark, given)
    scores = metrics.evaluate(benchmark, metrics.accept(benchmark, given, "wrong"))
    assert scores["micro_precision"].value == scores["untyped_overlap_micro_recall"].value == 0.5


@pytest.mark.parametrize("row", [[0.9, 0.9], [1.2, -0.2], [np.nan, 1.0]])
def test_numbers_that_are_no_probabilities_are_refused(row):
    chances = pd.DataFrame([[0.9, 0.1], row], columns=["a", "b"])
    with pytest.raises(metrics.PredictionsError, match="probabilit"):
        metrics.score(["a", "b"], chances)
    assert metrics.score(["a", "b"], chances, on_invalid="wrong")["accuracy"].value == 0.5
