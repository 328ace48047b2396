import json
import re
from pathlib import Path

import pytest

from corpusmith import Corpus
from corpusmith.core.errors import StateError
from corpusmith.core.spans import Span
from corpusmith.formats.release import read_release
from corpusmith.formats.release.conll import tokeniser, write_conll
from corpusmith.formats.release.layout import safe_names
from corpusmith.formats.scheme_file import read_scheme_file

EVERYTHING = {"soft": True, "annotations": True, "formats": ["jsonl", "csv", "conll"]}


def rows(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_part_file_has_the_id_the_text_and_a_field_per_layer_and_no_metadata(releases, expected):
    releases.create("v1", out="v1")
    assert rows("v1/train.jsonl") == list(expected.values())[:4]
    assert not any(b"secret-metadata" in content for content in contents("v1").values())


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_a_folder_reads_back_as_the_store_has_it(releases, format):
    releases.create("v1", out="v1", formats=[format], fields=["mood"], soft=True, annotations=True)
    stored, read = releases.load("v1"), read_release("v1")
    assert (read.layers, read.official) == (stored.layers, stored.official)
    for name, part in stored.parts.items():
        twin = read.part(name)
        assert twin.texts.equals(part.texts)
        assert twin.groups.equals(part.groups)
        assert list(twin.fields["mood"]) == ["secret-metadata"] * 4
        assert all(twin.truth[layer].equals(part.truth[layer]) for layer in stored.layers)
        assert twin.soft["topics"].equals(part.soft["topics"])
        assert list(twin.answers["links"]["label"]) == list(part.answers["links"]["label"])
    assert read.part("train").truth["names"]["002"] == (Span(0, 3, "PER"), Span(7, 11, "A PLACE"))
    assert read.part("train").truth["topics"]["000"] == ()


def test_a_blind_release_holds_neither_the_withheld_truth_nor_real_annotator_ids(releases):
    secrets = [rb"73(18|19|20|21)\.25", rb"\b0(08|09|10|11)\b", rb"WORKER"]

    def found(folder):
        text = b"\n".join(contents(folder).values())
        return [bool(re.search(secret, text)) for secret in secrets]

    releases.create("v1", out="blind", blind="test", **EVERYTHING)
    releases.export("v1", "full", unblind=True)
    assert found("blind") == [False, False, False]
    assert found("full") == [True, True, False]
    assert [set(row) for row in rows("blind/test.jsonl")] == [{"item", "text"}] * 4
    assert "\t" not in Path("blind/test.conll").read_text(encoding="utf-8")
    assert "| Label | train | dev set |\n" in Path("blind/README.md").read_text(encoding="utf-8")
    for row in rows("blind/test.jsonl"):
        naming = {name for name, text in contents("blind").items() if row["item"].encode() in text}
        assert naming == {"test.jsonl", "test.csv", "test.conll", "sample_submission.jsonl"}
    with pytest.raises(StateError, match="blind"):
        read_release("blind").part("test").truth_of("mood")


def test_opaque_ids_map_back_in_the_store_and_in_the_unblinded_folder(releases, expected):
    releases.create("v1", out="blind", blind="test")
    releases.export("v1", "full", unblind=True)
    blind = rows("blind/test.jsonl")
    assert [row["item"] for row in rows("full/test.jsonl")] == [row["item"] for row in blind]
    for release in (releases.load("v1"), read_release("full")):
        real = release.part("test").real_ids(row["item"] for row in blind)
        assert [expected[item]["text"] for item in real] == [row["text"] for row in blind]


def test_opaque_ids_and_pseudonyms_cannot_be_had_by_doing_the_same_again(releases):
    for name in ("v1", "v2"):
        releases.create(name, out=name, blind="test", annotations=True)
    for path, field in (("test.jsonl", "item"), ("annotations/mood.jsonl", "annotator")):
        first, second = ({row[field] for row in rows(f"{name}/{path}")} for name in ("v1", "v2"))
        assert first
        assert first.isdisjoint(second)
    used = {row["annotator"] for row in rows("v1/annotations/score.jsonl")}
    assert used == set(releases.pseudonyms("v1").values())


def test_the_scheme_file_makes_the_same_layers(releases):
    releases.create("v1", out="v1")
    with Corpus.create("other.db", read_scheme_file("v1/scheme.toml")) as other:
        assert other.layers.list() == list(releases.load("v1").layers.values())


def test_the_card_marks_what_it_was_not_told_and_keeps_labels_as_text(releases):
    releases.create("v1", out="v1", about={"license": "CC-BY-4.0", "source": "Our own *notes*."})
    card = Path("v1/README.md").read_text(encoding="utf-8")
    assert 'license: "cc-by-4.0"' in card
    assert "Our own *notes*." in card
    assert card.count("[More Information Needed]") == 8
    assert '| a\\|b "c": \\<i\\> | 1 | 1 | 2 |' in card


def test_conll_cuts_tokens_at_spans_and_counts_the_spans_that_it_cannot_hold():
    spans = [Span(0, 8, "A PLACE"), Span(4, 8, "PER")]
    tokens = tokeniser([("New York's fine.", spans)])
    content, lost = write_conll([("a", "New York's fine.", spans)], tokens)
    assert content.decode().splitlines() == [
        "# item = a",
        *("New\tB-A_PLACE", "York\tI-A_PLACE", "'\tO", "s\tO", "fine\tO", ".\tO", ""),
    ]
    assert lost == 1


def test_conll_leaves_tokenised_text_as_it_is():
    tokens = tokeniser([("U.S. wo n't", [Span(0, 4, "LOC")])])
    assert tokens.findall("U.S. wo n't") == ["U.S.", "wo", "n't"]


def test_any_part_name_becomes_a_safe_and_distinct_file_name():
    names = ["../up", "Test", "test", "groups", "開発", "NUL", "dév-1"]
    assert list(safe_names(names).values()) == [
        *("up", "Test", "test_2", "part_groups", "part", "part_NUL", "dev_1")
    ]


def test_conll_keeps_a_word_with_vowel_marks_whole():
    word = "\u05e9\u05b8\u05c1\u05dc\u05d5\u05b9\u05dd"
    tokens = tokeniser([(f"{word}!", [Span(0, len(word), "X")])])
    assert tokens.findall(f"{word}!") == [word, "!"]
