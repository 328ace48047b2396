import pandas as pd
import pytest

from corpusmith.aggregation import aggregate
from corpusmith.core.errors import DataError, UsageError


def frame(**items):
    """Each keyword is an item, with one character per annotator; `.` is not seen."""
    rows = [
        (item, f"a{place}", label)
        for item, labels in items.items()
        for place, label in enumerate(labels)
        if label != "."
    ]
    return pd.DataFrame(rows, columns=["item", "annotator", "label"])


def test_the_commonest_label_wins_even_without_half_of_the_votes():
    result = aggregate(frame(i="xxy..", j="zzwxy"), method="majority")
    assert result.labels.to_dict() == {"i": "x", "j": "z"}
    assert result.confidence.tolist() == pytest.approx([2 / 3, 2 / 5])
    assert result.distribution.loc["i"].tolist() == pytest.approx([0, 2 / 3, 1 / 3, 0])


@pytest.mark.parametrize("votes", ["xy", "yx", "xxyyz"])
def test_a_tie_is_left_open(votes):
    assert aggregate(frame(i=votes), method="majority").labels.isna().all()


def test_random_ties_are_fair_and_fall_among_the_leaders():
    tied = frame(**{f"i{n}": "xxyyz" for n in range(1000)})
    counts = aggregate(tied, method="majority", ties="random").labels.value_counts()
    assert set(counts.index) == {"x", "y"}
    assert 440 < counts["x"] < 560


def test_a_random_tie_depends_on_the_seed_and_not_on_order_or_other_items():
    tied = frame(**{f"i{n}": "xy" for n in range(60)})

    def drawn(rows, **options):
        return aggregate(rows, method="majority", ties="random", **options).labels

    assert drawn(tied).equals(drawn(tied[::-1], labels=["y", "x"]))
    assert drawn(tied[40:]).to_dict().items() <= drawn(tied).to_dict().items()
    assert not drawn(tied).equals(drawn(tied, seed=1))


def test_reliability_is_agreement_with_the_truth_where_there_is_one():
    result = aggregate(frame(i="xxy.", j="xxx.", k="x..y"), method="majority")
    assert result.reliability.tolist() == pytest.approx([1, 1, 0.5, float("nan")], nan_ok=True)


def test_the_commonest_number_wins():
    rows = frame(i="112", j="12.").assign(label=lambda rows: rows.label.astype(int) / 2)
    labels = aggregate(rows, method="majority").labels
    assert labels.tolist() == pytest.approx([0.5, float("nan")], nan_ok=True)


def test_a_known_answer_stands():
    result = aggregate(frame(i="xy", j="xx"), method="majority", known={"i": "y", "j": "y"})
    assert result.labels.tolist() == ["y", "y"]


def test_requests_that_make_no_sense_are_refused():
    with pytest.raises(UsageError, match='Did you mean "majority"'):
        aggregate(frame(i="x"), method="majorty")
    with pytest.raises(UsageError, match="--ties"):
        aggregate(frame(i="x"), ties="first")
    with pytest.raises(DataError, match="no answers"):
        aggregate(frame())
