import pandas as pd
import pytest

from corpusmith import Relation, Span
from corpusmith.aggregation import aggregate

ANN, ANNE, OSLO = Span(0, 3, "PER"), Span(0, 4, "PER"), Span(9, 13, "LOC")


def frame(**items):
    rows = [
        (item, f"a{place}", list(answer))
        for item, answers in items.items()
        for place, answer in enumerate(answers)
    ]
    return pd.DataFrame(rows, columns=["item", "annotator", "label"])


def test_each_label_of_a_set_has_its_own_vote():
    result = aggregate(frame(i=["xy", "yz", "xz"], j=["", "", "x"]), method="majority")
    assert result.labels.to_dict() == {"i": ("x", "y", "z"), "j": ()}
    assert result.distribution.loc["j"].tolist() == pytest.approx([1 / 3, 0, 0])
    assert result.confidence.tolist() == pytest.approx([2 / 3, 2 / 3])


def test_everyone_giving_nothing_is_a_truth_of_nothing():
    result = aggregate(frame(i=[[], []]), method="majority", kind="span")
    assert result.labels.to_dict() == {"i": ()}


def test_a_span_needs_more_than_half_and_exactly_half_is_a_tie():
    rows = frame(i=[[ANN, OSLO], [ANNE, OSLO], [ANN]], j=[[ANN, OSLO], [OSLO]])
    assert aggregate(rows, method="majority").labels.to_dict() == {"i": (ANN, OSLO), "j": None}


def test_a_random_tie_keeps_exactly_one_of_two_rival_spans():
    rows = frame(**{f"i{n}": [[ANN, OSLO], [ANNE, OSLO]] for n in range(40)})
    labels = aggregate(rows, method="majority", ties="random").labels
    assert set(labels) == {(ANN, OSLO), (ANNE, OSLO)}


def test_a_relation_and_its_reverse_are_different_candidates():
    there, back = Relation(ANN, OSLO, "in"), Relation(OSLO, ANN, "in")
    assert aggregate(frame(i=[[there], [there], [back]]), method="majority").labels["i"] == (there,)
