import numpy as np
import pandas as pd
import pytest

from corpusmith import Relation, Span, screening
from corpusmith.core.errors import DataError
from corpusmith.screening import screen

HONEST = [f"h{n}" for n in range(6)]


def crowd(odd=None, items=120, accuracy=0.88, truth=None, seed=0):
    """Six honest workers answer every item; each of `odd` answers as its function says."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=items) if truth is None else truth
    answers = {name: truth ^ (rng.random(len(truth)) > accuracy) for name in HONEST}
    answers |= {name: way(truth, rng) for name, way in (odd or {}).items()}
    rows = [(i, name, label) for name, own in answers.items() for i, label in enumerate(own)]
    return pd.DataFrame(rows, columns=["item", "annotator", "label"]), pd.Series(truth)


def at_random(truth, rng):
    return rng.integers(2, size=len(truth))


BAD = {
    "random": at_random,
    "constant": lambda truth, rng: truth * 0,
    "contrary": lambda truth, rng: 1 - truth,
    "sly": lambda truth, rng: np.concatenate([truth[:20], at_random(truth[20:], rng)]),
}


@pytest.mark.parametrize("checks", [0, 20])
def test_each_sort_of_bad_worker_is_excluded_and_the_honest_are_kept(checks):
    frame, truth = crowd(BAD, items=200)
    screened = screen(frame, truth[:checks])
    assert screened.named("exclude") == sorted(BAD)
    assert screened.named("keep") == HONEST
    assert screened["constant"].reasons[0].startswith('Gave "0" in 100% of')
    assert screened["sly"].checks_passed == checks


def test_agreement_is_with_the_reliable_others():
    frame, _ = crowd({f"r{n}": at_random for n in range(6)}, items=400, accuracy=1)
    screened = screen(frame)
    # Unweighted, a faultless worker would agree by (5 + 6 / 2) / 11 = 0.73.
    assert screened["h0"].agreement.value > 0.95
    assert screened["r0"].agreement.low < 0.5 < screened["r0"].agreement.high


def test_checks_overrule_a_majority_that_is_wrong_together():
    frame, truth = crowd({f"c{n}": BAD["contrary"] for n in range(9)})
    assert screen(frame, truth[:20]).named("exclude") == [f"c{n}" for n in range(9)]


def test_one_hit_of_wrong_answers_is_watched_and_not_condemned():
    frame, truth = crowd({"new": lambda truth, rng: 1 - truth[:12]})
    worker = screen(frame, truth[:2])["new"]
    assert worker.verdict == "watch"
    assert "too little evidence" in worker.reasons[-1]


def test_check_accuracy_has_wilsons_interval():
    # 15 of 148, from Newcombe (1998), Statistics in Medicine 17, table I.
    frame = pd.DataFrame({"item": range(148), "annotator": "w", "label": [1] * 15 + [0] * 133})
    screened = screen(frame, dict.fromkeys(range(148), 1))
    accuracy = screened["w"].check_accuracy
    assert (accuracy.low, accuracy.high) == pytest.approx((0.0624, 0.1605), abs=1e-4)
    assert screened["w"].verdict == "exclude"


def test_speed_alone_excludes_nobody():
    frame, _ = crowd()
    screened = screen(frame.assign(seconds=np.where(frame["annotator"] == "h0", 1.0, 12.0)))
    assert (screened.named("watch"), screened.named("exclude")) == (["h0"], [])
    assert screened["h0"].reasons[0] == "Took 1.0 s an answer; the usual worker takes 12.0 s."


def test_a_worker_whose_items_all_deserve_one_answer_is_not_excluded():
    truth = np.concatenate([np.zeros(300, int), np.arange(900) % 2])
    frame, _ = crowd(
        {"early": lambda truth, rng: truth[:300] ^ (rng.random(300) > 0.9)}, truth=truth
    )
    assert screen(frame).named("exclude") == []


def test_a_hard_task_condemns_nobody():
    assert screen(crowd(items=600, accuracy=0.62)[0]).named("exclude") == []


def test_of_two_workers_who_disagree_neither_is_blamed():
    frame, _ = crowd({"r": at_random}, items=500)
    screened = screen(frame[frame["annotator"].isin(["h0", "r"])])
    assert screened.named("exclude") == []
    assert "just two workers" in screened.notes[-1]


def test_without_overlap_or_checks_nobody_is_judged():
    frame, _ = crowd(BAD)
    screened = screen(frame.assign(item=range(len(frame))))
    assert screened.named("exclude") == []
    assert screened["h0"].agreement.undefined
    assert "nobody's accuracy" in screened.notes[0]


def test_the_order_of_the_rows_changes_nothing():
    frame, truth = crowd(BAD)
    assert screen(frame.sample(frac=1, random_state=1), truth[:9]) == screen(frame, truth[:9])


def marks(n):
    return [Span(3 * n, 3 * n + 2, "X"), Span(40 + n, 45 + n, "Y")][: n % 3]


@pytest.mark.parametrize(
    ("layer", "answer"),
    [
        ({"scale": "ordinal"}, lambda n: n // 2),
        ({"scale": "interval"}, lambda n: n * 1.5),
        ({"kind": "multilabel"}, lambda n: [x for at, x in enumerate("abcd") if n >> at & 1]),
        ({"kind": "span"}, marks),
        ({"kind": "relation"}, lambda n: [Relation(m, Span(90, 95, "Z"), "r") for m in marks(n)]),
    ],
)
def test_every_kind_of_layer_is_screened(layer, answer):
    rng, rows = np.random.default_rng(0), []
    for item, right in enumerate(rng.integers(10, size=100).tolist()):
        guesses = rng.integers(10, size=5).tolist()
        said = {HONEST[n]: right if rng.random() < 0.9 else guesses[n] for n in range(4)}
        said |= {"random": guesses[4], "idle": 0}
        rows += [(item, name, answer(n)) for name, n in said.items()]
    screened = screen(pd.DataFrame(rows, columns=["item", "annotator", "label"]), **layer)
    assert screened.named("exclude") == ["idle", "random"]
    assert screened.named("keep") == HONEST[:4]


def test_a_harsh_rater_who_orders_the_items_rightly_is_not_excluded():
    rng = np.random.default_rng(0)
    truth = rng.normal(50, 15, 200)
    rows = [
        (item, name, value + rng.normal(0, 5) - 15 * (name == "h0"))
        for name in HONEST
        for item, value in enumerate(truth)
    ]
    assert screen(pd.DataFrame(rows, columns=["item", "annotator", "label"])).named("exclude") == []


def test_checks_that_nobody_can_pass_condemn_nobody():
    frame, truth = crowd({"random": at_random}, items=200)
    assert screen(frame, 1 - truth[:30]).named("exclude") == ["random"]
    own = frame.assign(item=frame["item"].where(frame["item"] >= 30, 1000 + frame.index.to_numpy()))
    apart = own[frame["item"] < 30].set_index("item")["label"]  # each check is met just once
    screened = screen(own, 1 - apart)
    assert screened.named("exclude") == ["random"]
    assert "Hardly anyone" in screened.notes[0]


def test_an_exclusion_on_barely_enough_answers_is_marked_as_a_close_call(data):
    worker = screen(pd.read_csv(data / "dynasent_sst/labels.csv"))["w1467"]
    assert (worker.answers, worker.verdict) == (20, "exclude")
    assert "close call" in worker.reasons[-1]


OPPOSED = pd.DataFrame(
    [(item, who, label) for item in (1, 2, 3) for who, label in (("a", "pos"), ("b", "neg"))],
    columns=["item", "annotator", "label"],
)


def test_a_check_is_read_in_the_labels_spelling_and_a_blank_one_is_no_check():
    found = screening.screen(OPPOSED, pd.Series({2: "POS", 1: None}))
    assert [(found[who].checks_passed, found[who].checks_met) for who in "ab"] == [(1, 1), (0, 1)]


def test_checks_whose_ids_are_of_another_type_are_not_ignored():
    with pytest.raises(DataError, match="text on one side and numbers on the other"):
        screening.screen(OPPOSED, {"1": "pos"})
