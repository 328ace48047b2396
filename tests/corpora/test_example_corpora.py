import csv
import json
import os
import shutil
import subprocess
import sys
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

import krippendorff
import pandas as pd
import pytest
from scipy.stats import binomtest

from corpusmith.core.layer import Layer

CORPORA = Path(__file__).parents[2] / "corpora"
SPAN_FILES = ["intended", "annotations", "predictions/strong", "predictions/weak"]


def reviews(name):
    with (CORPORA / "reviews" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def notices(name):
    with (CORPORA / "notices" / f"{name}.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def layers(corpus):
    scheme = tomllib.loads((CORPORA / corpus / "scheme.toml").read_text(encoding="utf-8"))
    return {fields["name"]: Layer(**fields) for fields in scheme["layer"]}


def derived(folder):
    paths = [*folder.rglob("*.csv"), *folder.rglob("*.jsonl")]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def correct(name):
    intended = {row["item"]: row["label"] for row in reviews("intended")}
    return pd.Series([row["label"] == intended[row["item"]] for row in reviews(name)])


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_committed_files_are_what_the_script_writes(tmp_path, hash_seed):
    # -S hides installed packages: the script needs the standard library alone.
    command = [sys.executable, "-S", CORPORA / "simulate.py", "--out", tmp_path]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": hash_seed})
    assert derived(tmp_path) == derived(CORPORA), "run: python corpora/simulate.py"


@pytest.mark.parametrize(
    ("corpus", "line"),
    [
        ("reviews", "postive | Good."),
        ("reviews", "positive ~ mxed | Good."),
        ("reviews", "Good."),
        ("notices", "{ORG Unclosed is here."),
        ("notices", "{TOWN Osmere} is here."),
        ("notices", "{DATE May} in {PLACE Osmere}. | 0 based-in 1"),
    ],
)
def test_a_malformed_source_line_is_refused_and_quoted(tmp_path, corpus, line):
    copy = shutil.copytree(CORPORA, tmp_path / "corpora")
    (copy / corpus / "source.txt").write_text(f"[group]\n{line}\n", encoding="utf-8")
    run = subprocess.run([sys.executable, copy / "simulate.py"], capture_output=True, text=True)
    assert run.returncode == 1
    assert line in run.stderr
    assert derived(copy / corpus) == derived(CORPORA / corpus)


def test_ids_and_texts_are_distinct_so_that_the_corpora_can_share_a_store():
    rows = reviews("items") + reviews("checks") + notices("items")
    assert len({row["item"] for row in rows}) == len(rows)
    assert len({row["text"].casefold() for row in rows}) == len(rows)


def test_reviews_come_in_many_groups_of_unequal_size():
    sizes = Counter(row["source"] for row in reviews("items"))
    assert sizes.total() >= 320
    assert len(sizes) >= 35
    assert max(sizes.values()) >= 4 * min(sizes.values())


@pytest.mark.parametrize(
    "name", ["intended", "model", "predictions/strong", "predictions/close", "predictions/weak"]
)
def test_every_review_has_one_label_of_the_scheme(name):
    rows = reviews(name)
    assert [row["item"] for row in rows] == [row["item"] for row in reviews("items")]
    assert {row["label"] for row in rows} == set(layers("reviews")["sentiment"].labels)


def test_checks_are_balanced_over_the_labels():
    counts = Counter(row["label"] for row in reviews("checks"))
    assert counts == dict.fromkeys(layers("reviews")["sentiment"].labels, 6)


def test_three_to_five_answers_an_item_agree_moderately_and_leave_ties():
    answers = pd.DataFrame(reviews("annotations"))
    assert not answers.duplicated(["item", "annotator"]).any()
    votes = pd.crosstab(answers["item"], answers["label"])
    assert list(votes.index) == [row["item"] for row in reviews("items")]
    assert set(votes.sum(axis=1)) == {3, 4, 5}
    alpha = krippendorff.alpha(value_counts=votes.to_numpy(), level_of_measurement="nominal")
    assert 0.55 < alpha < 0.65
    assert (votes.eq(votes.max(axis=1), axis=0).sum(axis=1) > 1).sum() >= 10


def test_the_careless_annotator_stands_out_by_errors_and_speed():
    answers = pd.DataFrame(reviews("annotations")).astype({"seconds": float})
    accuracy = correct("annotations").groupby(answers["annotator"]).mean()
    seconds = answers.groupby("annotator")["seconds"].median()
    assert accuracy["sim07"] < 0.5 < 0.65 < accuracy.drop("sim07").min()
    assert seconds["sim07"] < seconds.drop("sim07").min() / 3


def test_two_systems_are_too_near_to_tell_apart_and_the_third_is_worse():
    strong, close, weak = (correct(f"predictions/{name}") for name in ("strong", "close", "weak"))

    def mcnemar(a, b):
        return binomtest(int((a & ~b).sum()), int((a != b).sum())).pvalue

    assert strong.mean() > close.mean() > weak.mean()
    assert mcnemar(strong, close) > 0.05
    assert mcnemar(close, weak) < 0.001


@pytest.mark.parametrize("name", SPAN_FILES)
def test_spans_cover_whole_words_of_their_text_and_relations_index_them(name):
    texts = {row["item"]: row["text"] for row in notices("items")}
    scheme = layers("notices")
    rows = notices(name)
    assert {row["item"] for row in rows} == set(texts)
    for row in rows:
        text, spans = texts[row["item"]], row["spans"]
        assert len({(span["start"], span["end"]) for span in spans}) == len(spans)
        for span in spans:
            start, end = span["start"], span["end"]
            assert 0 <= start < end <= len(text)
            assert (text[start] + text[end - 1]).isalnum()
            assert not text[start - 1 : start].isalnum()
            assert not text[end : end + 1].isalnum()
            assert span["label"] in scheme["entities"].labels
        for relation in row["relations"]:
            assert relation["from"] != relation["to"]
            assert {relation["from"], relation["to"]} <= set(range(len(spans)))
            assert relation["label"] in scheme["relations"].labels


def test_offsets_count_code_points_after_an_emoji_and_in_nested_spans():
    intended = {row["item"]: row["spans"] for row in notices("intended")}
    spans = {row["text"]: intended[row["item"]] for row in notices("items")}
    assert spans["🎉 Nether Quill Silver Band turns one hundred on 9 July!"] == [
        {"start": 2, "end": 26, "label": "ORG"},
        {"start": 2, "end": 14, "label": "PLACE"},
        {"start": 48, "end": 54, "label": "DATE"},
    ]
    assert spans["Back in ten minutes."] == []


def test_span_annotators_miss_slip_and_mislabel():
    intended = {row["item"]: row["spans"] for row in notices("intended")}
    outcomes = defaultdict(set)
    for row in notices("annotations"):
        for meant in intended[row["item"]]:
            same_edges = [
                (span["start"] == meant["start"]) + (span["end"] == meant["end"])
                for span in row["spans"]
            ]
            edges = max(same_edges, default=0)
            outcome = "right" if meant in row["spans"] else ("miss", "slip", "label")[edges]
            outcomes[row["annotator"]].add(outcome)
    assert list(outcomes.values()) == [{"right", "miss", "slip", "label"}] * 4
