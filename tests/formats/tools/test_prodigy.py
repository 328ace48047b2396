import json

import pytest

from corpusmith.core.errors import UsageError


def row(hash, answer="accept", **more):
    return {"text": f"Ada {hash}", "_input_hash": hash, "answer": answer, **more}


ADA = [{"start": 0, "end": 3, "label": "PER"}]


def test_only_accepted_rows_are_answers_with_or_without_spans(write, read):
    rows = [row(1, spans=ADA), row(2), row(3, "reject", spans=ADA), row(4, "ignore", spans=ADA)]
    found = read(write("ann.jsonl", rows))
    assert found.quotes() == {("1", "ann"): [("Ada", "PER")], ("2", "ann"): []}
    assert "1 ignored row, 1 rejected row" in found.notes


def test_sessions_name_annotators_unless_they_are_times(write, read):
    sessions = ["set-bob", "2024-05-04_17-34-15", "2024-05-08_19-00-16", None]
    rows = [row(at, accept=["x"], _session_id=name) for at, name in enumerate(sessions)]
    found = read(write("ann.jsonl", rows)).layers["label"]
    assert [name for _, name in found] == ["set-bob", "ann", "ann", "ann"]


def test_rejecting_a_label_is_an_answer_to_that_label(write, read):
    asked = {"label": "RUDE", "_view_id": "classification"}
    found = read(write("a.jsonl", [row(1, **asked), row(2, "reject", **asked)]))
    assert found.layers == {"RUDE": {("1", "a"): "accept", ("2", "a"): "reject"}}


def test_a_multiple_choice_is_a_label_set_though_nobody_chose_two(write, read):
    style = {"config": {"choice_style": "multiple"}}
    found = read(write("a.jsonl", [row(1, accept=[3], **style), row(2, accept=[], **style)]))
    assert found.layers["label"] == {("1", "a"): ("3",), ("2", "a"): ()}


def test_highlights_and_links_between_bare_tokens_are_counted(write, read):
    spans = [*ADA, {"start": 4, "end": 5, "pattern": 8}]
    links = [{"head_span": ADA[0], "child_span": {"start": 4, "end": 5}, "label": "has"}]
    found = read(write("a.jsonl", [row(1, spans=spans, relations=links)]))
    assert found.quotes() == {("1", "a"): [("Ada", "PER")]}
    assert "1 pattern highlight" in found.notes
    assert "1 relation of a bare token" in found.notes


def test_tokens_prove_a_span_that_has_no_quote(write, read):
    tokens = [{"text": "🚀", "start": 0, "end": 2}, {"text": "Ada", "start": 3, "end": 6}]
    span = {"start": 3, "end": 6, "token_start": 1, "token_end": 1, "label": "PER"}
    found = read(write("a.jsonl", [row(1, text="🚀 Ada left", tokens=tokens, spans=[span])]))
    assert found.quotes() == {("1", "a"): [("Ada", "PER")]}


def test_a_code_fence_does_not_make_rejected_rows_a_plain_table(write, read):
    lines = [
        "```json",
        json.dumps(row(1, spans=ADA)),
        json.dumps(row(2, "reject", spans=ADA)),
        "```",
    ]
    assert list(read(write("a.jsonl", "\n".join(lines))).layers["spans"]) == [("1", "a")]


def test_a_row_answers_only_the_question_of_its_own_recipe(write, read):
    link = {"head_span": ADA[0], "child_span": ADA[0], "label": "is"}
    rows = [
        row(1, _view_id="ner_manual", spans=ADA),
        row(2, _view_id="choice", accept=["x", "y"]),
        row(3, _view_id="classification", label="RUDE"),
        row(4, _view_id="relations", spans=ADA, relations=[link]),
        row(5, _view_id="relations"),
    ]
    found = read(write("a.jsonl", rows))
    items = {name: [item for item, _ in answers] for name, answers in found.layers.items()}
    assert items == {"spans": [*"145"], "label": ["2"], "RUDE": ["3"], "relations": [*"45"]}
    assert "left out" not in found.notes


def test_yes_or_no_to_another_label_does_not_join_the_first_labels_layer(corpus, write):
    def file(label, who):
        row = {"text": "Ada", "_input_hash": 1, "label": label, "answer": "accept"}
        return write(f"{who}.jsonl", [row])

    corpus.imports.annotations(file("SPORT", "ann"))
    with pytest.raises(UsageError, match='yes or no to "POLITICS"'):
        corpus.imports.annotations(file("POLITICS", "bob"))
    corpus.imports.annotations(file("POLITICS", "bob"), layer="POLITICS")
    assert corpus.annotations("SPORT")["annotator"].tolist() == ["ann"]
