import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusmith import Span
from corpusmith.aggregation import aggregate
from corpusmith.aggregation.spans.chain import Chains, legal


def frame(text, *answers, item="i"):
    rows = [(item, f"a{place}", list(spans), text) for place, spans in enumerate(answers)]
    return pd.DataFrame(rows, columns=["item", "annotator", "spans", "text"])


def token_vote(text, *answers, **options):
    return aggregate(frame(text, *answers), "token-majority", **options).labels["i"]


def test_the_token_vote_finds_what_most_covered_though_no_two_spans_are_equal():
    answers = [(0, 12, "LOC")], [(4, 12, "LOC")], [(4, 17, "LOC")]
    assert token_vote("the New York area", *answers) == (Span(4, 12, "LOC"),)


def test_the_token_vote_keeps_neighbours_apart_in_text_without_spaces():
    two, one = [(0, 2, "LOC"), (2, 4, "LOC")], [(0, 4, "LOC")]
    assert token_vote("北京上海", two, two, one) == (Span(0, 2, "LOC"), Span(2, 4, "LOC"))
    assert token_vote("北京上海", two, one, one) == (Span(0, 4, "LOC"),)


def test_the_token_vote_keeps_nesting_also_within_one_label():
    nested = [Span(0, 13, "ORG"), Span(8, 13, "LOC"), Span(8, 13, "ORG")]
    assert token_vote("Bank of Italy", nested, nested, []) == tuple(nested)


def test_a_token_that_half_marked_is_a_tie():
    answers = [(0, 3, "PER")], [(0, 7, "PER")]
    assert token_vote("Ann Lee", *answers) is None
    assert token_vote("Ann Lee", *answers, ties="random")[0].end in (3, 7)


def test_forward_backward_gives_what_listing_every_path_gives():
    random = np.random.default_rng(0)
    moves = random.random((5, 5)) * legal(2)
    moves /= moves.sum(axis=1, keepdims=True)
    evidence = random.random((4, 5))
    paths = {
        path: np.prod(moves[(0, *path[:-1]), path] * evidence[range(4), path])
        for path in itertools.product(range(5), repeat=4)
    }
    chains = Chains.infer(np.array([False, True, True, True]), moves, np.log(evidence))
    for first, length in [(0, 1), (0, 3), (1, 2), (2, 2), (3, 1)]:
        tags = (3, *[4] * (length - 1))
        expected = sum(
            weight
            for path, weight in paths.items()
            if path[first : first + length] == tags and path[first + length :][:1] != (4,)
        )
        found = chains.chance(np.array([first]), np.array([length]), np.array([1]))
        assert found[0] == pytest.approx(expected / sum(paths.values()))


def forgetful_crowd(word, gap, nested):
    """Two careful annotators and three who miss most spans, on 80 texts of 12 words."""
    random, step = np.random.default_rng(0), len(word) + len(gap)
    frames, truth = [], {}
    for n in range(80):
        at = int(random.integers(8)) * step
        spans = [Span(at, at + 3 * step - len(gap), "ORG")]
        spans += [Span(at + step, at + 2 * step - len(gap), "LOC")] * nested
        answers = [[s for s in spans if random.random() < r] for r in (0.95, 0.9, 0.3, 0.3, 0.3)]
        answers[2] += [Span(11 * step, 12 * step - len(gap), "ORG")] * (random.random() < 0.1)
        frames.append(frame(gap.join([word] * 12), *answers, item=f"i{n:02}"))
        truth[f"i{n:02}"] = tuple(spans)
    return pd.concat(frames), truth


@pytest.mark.parametrize("method", ["auto", "sequence"])
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(("word", "gap"), [("word", " "), ("字", "")])
def test_the_sequence_model_recovers_what_most_annotators_miss(method, nested, word, gap):
    rows, truth = forgetful_crowd(word, gap, nested)

    def wrong(name):
        return sum(found != truth[item] for item, found in aggregate(rows, name).labels.items())

    assert wrong(method) < wrong("majority") / 2


def test_known_spans_teach_the_sequence_model_whom_to_believe():
    real, fake = [Span(0, 3, "PER")], [Span(8, 12, "PER")]
    rows = pd.concat([frame(None, real, fake, fake, item=n) for n in range(40)])
    assert aggregate(rows, "sequence").labels[39] == tuple(fake)
    taught = aggregate(rows, "sequence", checks=dict.fromkeys(range(36), real))
    assert taught.labels.to_dict() == dict.fromkeys(range(36, 40), tuple(real))


@pytest.mark.parametrize("method", ["auto", "sequence"])
def test_spans_that_everyone_gave_are_kept_whatever_their_shape(method):
    odd = [Span(0, 12, "A", ((0, 3), (8, 12))), Span(3, 4, "B"), Span(5, 10, "A")]
    rows = pd.concat([frame("one two 🚀ree", odd, odd, odd, item=n) for n in range(25)])
    assert set(aggregate(rows, method).labels) == {tuple(odd)}


spans = st.builds(
    lambda start, length, label: Span(start, start + length, label),
    st.integers(0, 9),
    st.integers(1, 5),
    st.sampled_from("AB"),
)


@given(
    st.lists(st.lists(st.sets(spans, max_size=3), min_size=1, max_size=4), min_size=1, max_size=3),
    st.sampled_from(["ab cd 字字 e,f gh", " " * 15, None]),
)
def test_the_truth_is_always_well_formed(items, text):
    rows = pd.concat([frame(text, *answers, item=n) for n, answers in enumerate(items)])
    modelled = aggregate(rows, "sequence", ties="random").labels
    voted = aggregate(rows, "token-majority", ties="random").labels
    for answers, found, joined in zip(items, modelled, voted, strict=True):
        assert set(found) <= set().union(*answers)
        for one, other in itertools.combinations(found, 2):
            inked = (
                text is None or text[max(one.start, other.start) : min(one.end, other.end)].strip()
            )
            if one.overlap(other) and inked:
                assert any({one, other} <= answer for answer in answers)
        assert all(0 <= span.start < span.end <= 15 for span in joined)
