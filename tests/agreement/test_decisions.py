import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from corpusmith import agreement
from corpusmith.core.errors import UsageError


def test_the_gate_goes_by_the_lower_end_and_not_the_value(rated, simulated):
    figure = agreement.alpha(rated(simulated(0)))
    assert agreement.gate([figure], figure.low).passed
    failed = agreement.gate([figure], (figure.low + figure.value) / 2)
    assert not failed.passed
    assert "more items may settle it" in failed.failures[0]
    with pytest.raises(UsageError, match=r"like 0\.8"):
        agreement.gate([figure], 80)


def test_an_undefined_figure_passes_no_gate(typed):
    figure = agreement.alpha(typed("a a", "a a"))
    assert not agreement.gate([figure], 0).passed
    assert agreement.items_needed(figure, 0.1).items is None


def test_the_items_said_to_be_needed_give_about_that_width(rated, simulated):
    needed = agreement.items_needed(agreement.alpha(rated(simulated(0, items=200))), 0.04)
    larger = agreement.alpha(rated(simulated(0, items=needed.items)))
    assert needed.more == needed.items - 200
    assert larger.high - larger.low == approx(0.04, rel=0.12)


def test_a_real_rise_is_found(rated, simulated):
    before, after = (rated(simulated(0, items=200, copying=share)) for share in (0.6, 0.9))
    rise = agreement.change(before, after)
    gain = agreement.alpha(after).value - agreement.alpha(before).value
    assert (rise.difference.value, rise.significant) == (approx(gain), True)
    assert 0 < rise.p < 0.01


def test_chance_is_seldom_called_a_change(rated, simulated):
    alarms = 0
    for seed in range(40):
        frame = rated(simulated(seed, items=100))
        alarms += agreement.change(frame[:200], frame[200:], resamples=200).significant
    assert alarms <= 5  # 2 are expected, and more than 5 have a chance of 1.4%


def test_repeated_items_are_paired(rated, simulated):
    before = rated(simulated(0, items=200))
    apart = agreement.change(before, before.assign(item=before["item"] + "'")).difference
    same = agreement.change(before, before)
    assert (same.p, same.significant, same.shared_items) == (1, False, 200)
    assert 0 < same.difference.high < apart.high / 4


def test_a_change_from_an_undefined_figure_is_undefined(typed):
    result = agreement.change(typed("a a", "a a"), typed("a b", "a b"))
    assert (result.p, result.significant) == (None, False)
    assert "every answer" in result.difference.undefined


def test_each_group_is_measured_alone_and_a_misfit_is_undefined(typed):
    groups = {"two": typed("a b a", "a b b"), "three": typed("a b", "a b", "a a")}
    two, three = agreement.by_group(groups, ["cohen"]).rows()
    assert (two["group"], two["items"], two["cohen"].value) == ("two", 3, approx(2 / 5))
    assert "two annotators" in three["cohen"].undefined


def two_annotators(first, second):
    items = list(range(len(first)))
    who = ["a"] * len(items) + ["b"] * len(items)
    return pd.DataFrame({"item": items * 2, "annotator": who, "label": [*first, *second]})


def test_groups_are_measured_against_the_same_number_of_labels():
    # Half of the items agree in both, so with four labels S is (1/2 - 1/4) / (3/4) in both.
    groups = {"two": two_annotators("xyxy", "xyyx"), "four": two_annotators("wxyz", "wxzy")}
    assert list(agreement.by_group(groups, "bennett").frame["bennett"]) == pytest.approx(
        [1 / 3] * 2
    )
    assert agreement.change(*groups.values(), "bennett").difference.value == pytest.approx(0)


def test_groups_of_numbers_are_weighted_over_the_same_range():
    groups = two_annotators([1, 2], [1, 1]), two_annotators([1, 5], [1, 4])
    result = agreement.change(*groups, "bennett", scale="interval", weights="linear")
    assert result.difference.value == pytest.approx(0)


def test_a_change_between_different_scales_is_refused():
    with pytest.raises(UsageError, match="different scales"):
        agreement.change(two_annotators([1, 2], [1, 3]), two_annotators([1, 2.5], [1, 3]))


def test_labels_from_an_iterator_reach_every_group():
    # Half of the items agree, so with four labels S is (1/2 - 1/4) / (3/4).
    frame = two_annotators("xyxy", "xyyx")
    groups = agreement.by_group({"a": frame, "b": frame}, "bennett", labels=iter("wxyz"))
    assert list(groups.frame["bennett"]) == approx([1 / 3] * 2)
    assert agreement.change(frame, frame, "bennett", labels=iter("wxyz")).difference.value == 0


def test_a_group_without_a_scheme_counts_the_labels_of_one_that_has_it():
    frame = two_annotators("xyxy", "xyyx")
    groups = {"listed": agreement.Study.of(frame, labels=list("wxyz")), "not": frame}
    assert list(agreement.by_group(groups, "bennett").frame["bennett"]) == approx([1 / 3] * 2)


def test_ids_that_differ_after_a_nul_are_different_items():
    frame = two_annotators("xyxy", "xyyx")
    before, after = (
        frame.assign(item=pd.array([f"i\0{n + shift}" for n in frame["item"]], "string[pyarrow]"))
        for shift in (0, 1)
    )
    assert agreement.change(before, after).shared_items == 3
