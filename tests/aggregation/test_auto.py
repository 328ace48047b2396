import numpy as np
import pandas as pd

from corpusmith.aggregation import Doubt, aggregate
from crowds import frame, simulated


def accuracy(rows, truth, method):
    return (aggregate(rows, method, ties="random").labels == truth).mean()


def test_a_handful_of_items_is_left_to_the_vote_and_it_says_so():
    result = aggregate(frame(i="xxy", j="xy."))
    assert (result.chosen, result.labels.to_dict()) == ("majority", {"i": "x", "j": None})
    assert "2 items" in result.why


def test_two_annotators_disagreements_stay_open():
    rows, _ = simulated([0.95, 0.7])
    disputed = rows.groupby("item")["label"].nunique() > 1
    assert aggregate(rows).labels.isna().tolist() == disputed.tolist()


def test_three_experts_on_fifty_items_lose_nothing_to_the_vote():
    studies = [simulated([0.9, 0.85, 0.85], items=50, seed=seed) for seed in range(15)]
    gains = [accuracy(*study, "auto") - accuracy(*study, "majority") for study in studies]
    assert np.mean(gains) > -0.005


def test_a_crowd_with_a_few_answers_each_loses_nothing_to_the_vote():
    skills = np.random.default_rng(0).uniform(0.4, 0.95, 1500)
    rows, truth = simulated(skills, items=1200, per_item=5)
    assert accuracy(rows, truth, "auto") > accuracy(rows, truth, "majority") - 0.003


def test_confidence_follows_the_share_that_is_right_and_errs_towards_caution():
    rows, truth = simulated([0.8, 0.7, 0.6, 0.55, 0.5], items=2000)
    result = aggregate(rows, ties="random")
    right = result.labels == truth
    for _, band in result.confidence.groupby(pd.qcut(result.confidence, 4)):
        assert -0.15 < band.mean() - right[band.index].mean() < 0.03


def test_a_lone_answer_is_never_replaced_by_a_label_that_nobody_gave():
    rows, _ = simulated([0.9, 0.9, 0.9], items=100)
    batch = frame(**{f"z{n}": "...x" for n in range(200)}, zz="...y")
    labels = aggregate(pd.concat([rows, batch])).labels
    assert labels[batch["item"]].tolist() == batch["label"].tolist()


def test_overruling_the_majority_is_flagged():
    rows, _ = simulated([0.95, 0.95, 0.35, 0.35, 0.35])
    result = aggregate(pd.concat([rows, frame(z="xxyyy")]))
    assert result.labels["z"] == "x"
    assert result.doubts[-1] == Doubt.OVERRULED


def test_an_even_vote_between_strangers_stays_open():
    rows, _ = simulated([0.9, 0.9, 0.9], items=100, labels="xy")
    mirrored = rows.assign(item=rows["item"] + "m", label=rows["label"].map({"x": "y", "y": "x"}))
    labels = aggregate(pd.concat([rows, mirrored, frame(z="...xy")])).labels
    assert labels[labels.isna()].index.tolist() == ["z"]
