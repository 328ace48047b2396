import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpusmith import splitting
from corpusmith.core.errors import DataError, UsageError
from corpusmith.core.spans import Span
from corpusmith.splitting import Design, Population, parse_parts


def corpus(items, groups=None, seed=0, shares=(0.6, 0.3, 0.1)):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"item": [f"i{n:05}" for n in range(items)]})
    frame["label"] = rng.choice(list("abcdef")[: len(shares)], items, p=shares)
    if groups:
        frame["group"] = rng.permutation(np.r_[:groups, rng.zipf(1.5, items - groups) % groups])
    return frame


def parted(frame, *args, **options):
    return frame.merge(splitting.split(frame, *args, **options).to_frame())


def worst_deviation(rows, column="label"):
    shares = pd.crosstab(rows["part"], rows[column], normalize="index")
    return (shares - rows[column].value_counts(normalize=True)).abs().max().max()


@settings(max_examples=20, deadline=None)
@given(st.integers(4, 12), st.integers(0, 40), st.integers(2, 4), st.integers(0, 99))
def test_parts_are_disjoint_complete_and_never_empty_and_groups_are_whole(groups, more, k, seed):
    frame = corpus(groups + more, groups, seed)
    rows = parted(frame, folds=k, stratify="label", group="group", seed=seed)
    assert sorted(rows["item"]) == sorted(frame["item"])
    assert rows["part"].nunique() == k
    assert (rows.groupby("group")["part"].nunique() == 1).all()


@settings(max_examples=40, deadline=None)
@given(st.lists(st.integers(1, 30), min_size=2, max_size=4), st.integers(0, 20), st.integers(0, 99))
def test_counts_are_met_when_there_are_no_groups(counts, spare, seed):
    parts = {f"p{n}": count for n, count in enumerate(counts)}
    rows = parted(corpus(sum(counts) + spare, seed=seed), parts, stratify="label", seed=seed)
    assert rows["part"].value_counts().to_dict() == parts
    assert rows["item"].is_unique


@settings(max_examples=8, deadline=None)
@given(st.integers(0, 99), st.sampled_from([(), "group"]))
def test_row_order_changes_nothing(seed, group):
    frame = corpus(40, 12, seed)
    frame["text"] = [f"text {n % 37}" for n in range(40)]
    first, second = (
        splitting.split(rows, stratify="label", group=group, seed=seed).to_frame()
        for rows in (frame, frame.sample(frac=1, random_state=seed))
    )
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize("group", [(), "group"])
def test_another_seed_gives_another_split(group):
    frame = corpus(200, 60)
    tests = [
        frozenset(
            parted(frame, stratify="label", group=group, seed=seed).query("part == 'test'").item
        )
        for seed in (0, 1, 2, 0)
    ]
    assert len(set(tests)) == 3
    assert tests[0] == tests[3]


def test_shares_that_divide_evenly_are_met_exactly():
    frame = pd.DataFrame({"label": ["a"] * 60 + ["b"] * 30 + ["c"] * 10}).reset_index(names="item")
    rows = parted(frame, stratify="label")
    assert pd.crosstab(rows["part"], rows["label"]).T.to_dict("list") == {
        "train": [48, 24, 8],
        "dev": [6, 3, 1],
        "test": [6, 3, 1],
    }


def test_a_label_with_three_items_reaches_all_three_parts():
    frame = pd.DataFrame({"label": ["a"] * 297 + ["rare"] * 3}).reset_index(names="item")
    rows = parted(frame, stratify="label")
    assert sorted(rows.query("label == 'rare'")["part"]) == ["dev", "test", "train"]
    assert rows["part"].value_counts().to_dict() == {"train": 240, "dev": 30, "test": 30}


def test_a_label_with_one_item_goes_to_the_largest_part():
    frame = pd.DataFrame({"label": ["a"] * 99 + ["rare"]}).reset_index(names="item")
    assert list(parted(frame, stratify="label").query("label == 'rare'")["part"]) == ["train"]


def test_groups_of_2_5_4_and_1_fill_four_folds():
    frame = pd.DataFrame({"group": np.repeat(list("abcd"), [2, 5, 4, 1]), "label": list("xy") * 6})
    split = splitting.split(frame, folds=4, group="group", stratify="label")
    assert sorted(split.sizes()) == [1, 2, 4, 5]


def test_fewer_groups_than_parts_is_refused():
    with pytest.raises(DataError, match=r"20 items in 2 groups .* cannot fill 3 parts"):
        splitting.split(corpus(20, 2), group="group")


def test_labels_sets_numbers_spans_and_metadata_are_balanced_at_once():
    rng = np.random.default_rng(0)
    frame = corpus(1000)
    frame["topics"] = [[t for t in "xyz" if rng.random() < 0.2] for _ in frame.index]
    frame["score"] = rng.normal(size=1000)
    frame["spans"] = [
        tuple(Span(n, n + 1, rng.choice(["PER", "LOC"], p=[0.9, 0.1])) for n in range(count))
        for count in rng.poisson(2, 1000)
    ]
    rows = parted(frame, stratify=["label", "topics", "score", "spans"])
    rows["fifth"] = pd.qcut(rows["score"], 5, labels=False)
    rows["x"] = rows["topics"].map(lambda topics: "x" in topics)
    for column in ("label", "fifth", "x"):
        assert worst_deviation(rows, column) <= 0.0101
    places = rows["spans"].map(lambda spans: sum(span.label == "LOC" for span in spans))
    assert abs(places[rows["part"] == "test"].sum() - places.sum() / 10) <= 1


def test_small_items_make_up_for_a_large_one_sided_group():
    frame = pd.DataFrame({"label": ["a"] * 5000 + ["b"] * 5000}).reset_index(names="item")
    frame["group"] = np.where(frame["item"] < 2000, -1, frame["item"])
    rows = parted(frame, folds=2, stratify="label", group="group")
    assert worst_deviation(rows) == 0


def test_repeats_differ_and_share_one_held_out_part():
    rows = parted(corpus(100), folds=3, repeats=2, holdout=0.1, stratify="label")
    table = rows.pivot(index="item", columns="repeat", values="part")
    assert table[1].value_counts().to_dict() == {"fold1": 30, "fold2": 30, "fold3": 30, "test": 10}
    assert ((table[1] == "test") == (table[2] == "test")).all()
    assert len(table.drop_duplicates()) > 4


def test_equal_repeats_are_pointed_out():
    split = splitting.split(corpus(9, 2), folds=2, repeats=3, group="group")
    assert "Only 1 of the 3 repeats differ" in split.notes[-1]


def test_leave_one_out_makes_a_fold_of_each_item_or_group():
    frame = corpus(12, 5)
    assert list(splitting.split(frame, leave_one_out=True).sizes()) == [1] * 12
    sizes = splitting.split(frame, leave_one_out=True, group="group").sizes()
    assert sorted(sizes) == sorted(frame["group"].value_counts())


def test_rest_takes_what_counts_leave_and_without_it_the_remainder_is_noted():
    assert list(splitting.split(corpus(50), parse_parts("train=rest,test=7")).sizes()) == [43, 7]
    split = splitting.split(corpus(50), parse_parts("train=10,test=20"))
    assert "leave 20 items in no part" in split.notes[0]
    with pytest.raises(DataError, match="need 60 items, and there are 50"):
        splitting.split(corpus(50), {"train": 40, "test": 20})


def test_counts_are_met_with_groups_when_they_can_be():
    split = splitting.split(
        corpus(300, 40), {"a": "rest", "b": 37}, group="group", stratify="label"
    )
    assert list(split.sizes()) == [263, 37]


def test_a_tiny_share_still_gets_an_item():
    assert list(splitting.split(corpus(4)).sizes()) == [2, 1, 1]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ("train=0.8,test=0.1", "add up to 0.9"),
        ("train=0.8,test=20", "not a mixture"),
        ("train=0.5,Train=0.5", "twice"),
        ("train=1,test=0", "above 0"),
        ("train,test", "not NAME=SIZE"),
        ("train=nan,test=1", "not NAME=SIZE"),
        ("a=rest,b=rest,c=1", "at most one"),
        ("", "needs sizes"),
    ],
)
def test_parts_that_make_no_sense_are_refused(parts, message):
    with pytest.raises(UsageError, match=message):
        Design(parse_parts(parts))


def test_percentages_and_rounded_thirds_are_shares():
    assert list(Design(parse_parts("a=75%, b=25%")).sizes(8)) == [6, 2]
    assert list(Design(parse_parts("a=0.333,b=0.333,c=0.333")).sizes(9)) == [3, 3, 3]


def test_an_item_given_twice_is_refused():
    with pytest.raises(DataError, match='"a" came more than once'):
        splitting.split(pd.DataFrame({"item": list("abca")}))


@pytest.mark.parametrize(
    "design",
    [Design(), Design(folds=3, repeats=2, holdout=0.2), Design(leave_one_out=True, holdout=0.2)],
)
def test_extending_places_every_new_item_and_moves_no_old_one(design):
    frame = corpus(200, 120)
    before, after = (
        Population.from_frame(rows, stratify="label", group="group") for rows in (frame[::2], frame)
    )
    old = splitting.divide(before, design)
    rows = splitting.extend(after, old, design).to_frame()
    assert len(rows.merge(old.to_frame())) == 100 * design.repeats
    assert len(rows) == 200 * design.repeats
    keys = ["group", "repeat"] if design.repeats > 1 else ["group"]
    assert (rows.merge(frame).groupby(keys)["part"].nunique() == 1).all()


def test_extending_restores_the_shares_asked_for():
    frame = corpus(500)
    old = splitting.split(frame[:100], stratify="label")
    grown = splitting.extend(Population.from_frame(frame, stratify="label"), old, Design())
    assert list(grown.sizes()) == [400, 50, 50]
    assert worst_deviation(frame.merge(grown.to_frame())) <= 0.02


def test_a_new_item_tied_to_two_parts_stays_out():
    frame = pd.DataFrame({"item": list("abc"), "group": list("xyx"), "text": ["1", "2", "2"]})
    old = splitting.split(frame[:2], folds=2, group="group")
    grown = splitting.extend(Population.from_frame(frame, group="group"), old, Design(folds=2))
    assert list(grown.to_frame()["item"]) == ["a", "b"]
    assert "1 new item stayed out" in grown.notes[0]
