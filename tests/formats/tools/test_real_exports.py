"""Public exports of each tool, against counts taken from the files by other means."""

import json
from collections import Counter

import pytest


@pytest.fixture
def real(data, read):
    expected = json.loads((data / "formats/EXPECTED.json").read_text(encoding="utf-8"))
    return lambda name, **options: (read(data / "formats" / name, **options), expected[name])


def marks(found, kind):
    layers = [layer for name, layer in found.layers.items() if found.kinds[name] == kind]
    return [(key, mark) for layer in layers for key, answer in layer.items() for mark in answer]


def labels(found, kind):
    return Counter(mark.label for _, mark in marks(found, kind))


def by_annotator(found):
    return Counter(annotator for (_, annotator), _ in marks(found, "span"))


@pytest.mark.parametrize(
    "name",
    [
        *("label_studio/bionet_full.json", "label_studio/bionet_min.json"),
        *("label_studio/leoka_3annotators.json", "label_studio/microbiorel_relations.json"),
        *("label_studio/mqm_rating_perregion.json", "label_studio/sentiment_choices.json"),
        *("doccano/alice_legacy_3users.jsonl", "doccano/chem_entities.jsonl"),
        *(f"doccano/restaurants/annotator{number}.jsonl" for number in (1, 2, 3)),
        *("prodigy/fashion_emoji.jsonl", "prodigy/presto_choice_3sessions.jsonl"),
        *("prodigy/rel_component.jsonl", "brat/bratiaa_example/", "brat/measeval/"),
        *("brat/DERIVED_crlf/lf_offsets.ann", "brat/DERIVED_crlf/raw_offsets.ann"),
        *("brat/nerel_nested/", "brat/wlp_events/"),
    ],
)
def test_documents_spans_and_relations_are_all_there(real, name):
    found, expected = real(name)
    links = expected.get("relation_labels", {})
    assert len(found.items) == expected["documents"]
    assert labels(found, "span") == expected["span_labels"]
    assert labels(found, "relation") == {n.replace("(none)", "unlabelled"): links[n] for n in links}
    broken = sum(bool(span.fragments) for _, span in marks(found, "span"))
    assert broken == expected.get("discontinuous", 0)
    if "spans_by_annotator" in expected:
        assert by_annotator(found) == expected["spans_by_annotator"]
        assert {len(layer) for layer in found.layers.values()} == {expected["annotations"]}
    elif isinstance(expected["annotators"], dict) and not name.startswith("prodigy"):
        assert by_annotator(found) == expected["annotators"]


def test_choices_taxonomies_and_ratings_are_layers(real):
    found, expected = real("label_studio/sentiment_choices.json")
    chosen = Counter(f"sentiment={label}" for label in found.layers["sentiment"].values())
    assert chosen == expected["document_choices"]
    found, expected = real("label_studio/leoka_3annotators.json")
    assert sum(map(len, found.layers["Category"].values())) == expected["taxonomy_paths"]
    assert "2 drafts, 2 skipped annotations" in found.notes
    found, expected = real("label_studio/mqm_rating_perregion.json")
    rated = {f"{n}={v}": 1 for n in found.layers if n != "label" for v in found.layers[n].values()}
    assert rated == expected["ratings"]
    found, expected = real("prodigy/presto_choice_3sessions.jsonl")
    assert Counter(found.layers["label"].values()) == expected["document_labels"]
    assert {name for _, name in found.layers["label"]} == set(expected["annotators"])


def test_reviews_with_other_ids_and_edge_spaces_are_one_item(real):
    found, expected = real("doccano/restaurants/")
    assert len(found.items) == expected["distinct_reviews"]
    assert len(found.layers["spans"]) == expected["rows"]


def test_spans_after_an_emoji_cover_their_words(real):
    found, _ = real("prodigy/fashion_emoji.jsonl")
    assert sum(quote == "Allen Edmonds" for own in found.quotes().values() for quote, _ in own) >= 4


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_highlights_that_a_pattern_made_are_not_annotations(real, number):
    found, expected = real(f"prodigy/psynamic/annotator{number}.jsonl")
    highlights = expected["span_labels"].pop("None")
    assert f"{highlights} pattern highlights" in found.notes
    assert labels(found, "span") == expected["span_labels"]
    chosen = Counter(label for answer in found.layers["label"].values() for label in answer)
    assert chosen == expected["document_labels"]
    assert len({annotator for _, annotator in found.layers["label"]}) == 1


def test_both_ways_of_counting_crlf_give_the_same_spans(real):
    (repaired, _), (raw, _) = (real(f"brat/DERIVED_crlf/{n}_offsets.ann") for n in ("lf", "raw"))
    assert list(repaired.layers["spans"].values()) == list(raw.layers["spans"].values())
    assert "CRLF as one" in repaired.notes
    assert "CRLF" not in raw.notes


@pytest.mark.parametrize("number", [1, 2])
def test_a_webanno_layer_takes_its_label_from_the_feature_of_that_name(real, number):
    found, expected = real(f"webanno_tsv/curiam/annotator{number}/12625853_mixed_alito.tsv")
    assert labels(found, "span") == expected["layers"]["custom.Span"]["last_feature_values"]


def test_inceptions_own_cases_lose_only_spans_of_no_length_and_exact_twins(data, real):
    paths = sorted((data / "formats/webanno_tsv/inception_suite").iterdir())
    assert len(paths) == 13
    for path in paths:
        found, expected = real(f"webanno_tsv/inception_suite/{path.name}")
        listed = expected["layers"]["webanno.custom.Span"]["list_utf16"]
        (text,) = (item["text:text"] for item in found.items.values())
        units = [len(text[:at].encode("utf-16-le")) // 2 for at in range(len(text) + 1)]
        ours = {(units[s.start], units[s.end], s.label) for _, s in marks(found, "span")}
        assert ours == {(a, b, label or "unlabelled") for a, b, label in listed if a < b}
        assert len(marks(found, "relation")) == expected["relations"]
        if empty := sum(a == b for a, b, _ in listed):
            assert f"{empty} spans of no length" in found.notes
        if twins := len(listed) - empty - len(ours):
            assert f"{twins} spans marked twice" in found.notes


@pytest.mark.parametrize(
    "name", ["conll/fin3_iob1_4col.conll", "conll/uner_pud_bio.iob2", "conllu/en_pud.conllu"]
)
def test_a_conll_item_is_a_sentence_that_knows_its_document(real, name):
    found, expected = real(name)
    assert len(found.items) == expected["sentences"]
    assert len({item["field:document"] for item in found.items.values()}) == expected["documents"]
    assert labels(found, "span") == expected.get("span_labels", expected.get("upos"))
    assert len(marks(found, "relation")) == expected.get("relations_excluding_root", 0)


def test_conllevals_two_columns_hold_its_published_counts(data, read):
    truth, predicted = (
        set(marks(read(data / "conlleval/output.txt", role=role), "span"))
        for role in ("truth", "predictions")
    )
    assert (len(truth), len(predicted), len(truth & predicted)) == (459, 539, 371)


def test_bratiaas_example_gives_its_published_mean_pairwise_f1(data, cli):
    result = cli("agreement --measure span_f1 --json", data / "formats/brat/bratiaa_example").json
    assert result["measures"]["span_f1"]["value"] == pytest.approx(0.890, abs=0.0005)
