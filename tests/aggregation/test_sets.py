import numpy as np
import pandas as pd
import pytest

from corpusmith import Layer, Relation, Span
from corpusmith.aggregation import Doubt, aggregate
from corpusmith.core.judgements import Judgements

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


def test_a_relation_is_dropped_where_an_end_is_not_in_the_span_truth():
    link = Relation(ANN, OSLO, "in")
    rows = frame(kept=[[link]] * 3, loose=[[link]] * 3)
    result = aggregate(rows, spans={"kept": [ANN, OSLO], "loose": [ANNE, OSLO]})
    assert result.labels.to_dict() == {"kept": (link,), "loose": ()}
    assert result.doubts.tolist() == [0, Doubt.LOOSE_END]


def test_a_retired_label_is_taken_out_of_a_set():
    layer = Layer("tags", "multilabel", labels=("x", "y"), retired=("x",))
    result = aggregate(Judgements.from_frame(frame(i=["xy", "xy", "y"]), layer=layer))
    assert result.labels["i"] == ("y",)
    assert result.doubts.tolist() == [Doubt.RETIRED]


def test_unanimous_sets_must_be_equal():
    labels = aggregate(frame(i=["xy", "xy", "xy"], j=["xy", "xy", "x"]), "unanimous").labels
    assert labels.to_dict() == {"i": ("x", "y"), "j": None}


@pytest.mark.parametrize("method", ["auto", "dawid-skene", "ebcc"])
def test_a_model_recovers_the_labels_that_forgetful_annotators_leave_out(method):
    random = np.random.default_rng(0)
    truth = [tuple(label for label in "xy" if random.random() < 0.4) for _ in range(300)]
    recalls = (0.95, 0.9, 0.4, 0.3, 0.3)
    rows = frame(
        **{
            f"i{n:03}": [[label for label in real if random.random() < r] for r in recalls]
            for n, real in enumerate(truth)
        }
    )
    wrong = {
        name: sum(map(tuple.__ne__, aggregate(rows, name, kind="multilabel").labels, truth))
        for name in (method, "majority")
    }
    assert wrong[method] < wrong["majority"] / 3


def test_a_tie_on_a_relation_that_cannot_stand_leaves_nothing_open():
    result = aggregate(frame(i=[[Relation(ANN, OSLO, "in")], []]), spans={"i": [OSLO]})
    assert (result.labels["i"], result.doubts[0]) == ((), Doubt.LOOSE_END)


def test_auto_does_not_count_against_a_relation_those_who_missed_an_end():
    link = Relation(ANN, OSLO, "in")
    rows = frame(missed=[[link], [link], [], []], refused=[[link], [], [], []])
    marked = frame(missed=[[ANN, OSLO]] * 3 + [[ANN]], refused=[[ANN, OSLO]] * 3 + [[ANN]])
    known = {"spans": dict.fromkeys(rows["item"], (ANN, OSLO))}
    known["marked"] = Judgements.from_frame(marked)
    assert aggregate(rows, **known).labels.to_dict() == {"missed": (link,), "refused": ()}
    assert aggregate(rows, "majority", **known).labels["missed"] is None
