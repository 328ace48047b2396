import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import metrics as seqeval
from seqeval.scheme import IOB2, IOBES

from corpusmith import Span, metrics
from corpusmith.core.errors import DataError
from corpusmith.metrics.tags import spans_in_tags


def test_an_inside_tag_opens_a_span_only_under_conllevals_rules():
    tags = ["O", "I-LOC", "I-LOC"]
    assert spans_in_tags(tags) == spans_in_tags(["O", "B-LOC", "L-LOC"]) == (Span(1, 3, "LOC"),)
    assert spans_in_tags(tags, strict=True) == ()


def test_a_word_is_no_tag():
    with pytest.raises(DataError, match="not a tag"):
        spans_in_tags(["PER"])


@pytest.mark.parametrize(
    ("prefixes", "scheme"), [("BI", None), ("BIES", None), ("BI", IOB2), ("BIES", IOBES)]
)
@given(data=st.data())
def test_span_scores_agree_with_seqeval(prefixes, scheme, data):
    tag = st.sampled_from(["O", *(f"{prefix}-{name}" for prefix in prefixes for name in "XY")])
    sentence = st.lists(st.tuples(tag, tag), min_size=1, max_size=8)
    whole = ("S-X", "S-X") if scheme is IOBES else ("B-X", "B-X")
    sentences = [[whole], *data.draw(st.lists(sentence, max_size=4))]
    sides = [[[pair[side] for pair in one] for one in sentences] for side in (0, 1)]
    rules = {"strict": scheme is not None, "closed": scheme is IOBES}
    spans = [[spans_in_tags(tags, **rules) for tags in side] for side in sides]
    scores = metrics.score(*spans, resamples=0)
    options = {"mode": scheme and "strict", "scheme": scheme, "zero_division": 0}
    report = seqeval.classification_report(*sides, output_dict=True, **options)
    for average in ("micro", "macro", "weighted"):
        for ours, theirs in (("precision", "precision"), ("recall", "recall"), ("f1", "f1-score")):
            expected = report[f"{average} avg"][theirs]
            assert scores[f"{average}_{ours}"].value == pytest.approx(expected, abs=1e-9)
