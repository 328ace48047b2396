import json

import pytest

from corpusmith.core.errors import DataError


def row(id, text, *labels, **more):
    return {"id": id, "text": text, "label": labels, "Comments": [], **more}


def test_files_with_other_ids_and_edge_spaces_meet_on_the_text(write, read):
    ann = write("ann.jsonl", [row(1, "Ada left", [0, 3, "PER"]), row(2, "Oslo", [0, 4, "LOC"])])
    bob = write("bob.jsonl", [row(2, " Ada left\n", [1, 4, "PER"]), row(1, "Rome", [0, 4, "LOC"])])
    assert read(ann, bob).quotes() == {
        ("1", "ann"): [("Ada", "PER")],
        ("1", "bob"): [("Ada", "PER")],
        ("2", "ann"): [("Oslo", "LOC")],
        ("bob-1", "bob"): [("Rome", "LOC")],
    }
    assert read(bob, ann).layers == read(ann, bob).layers


def test_a_text_that_a_project_holds_twice_stays_two_items(write, read):
    ann = write("ann.jsonl", [row(1, "ok", "yes"), row(2, "ok", "no")])
    bob = write("bob.jsonl", [row(8, "ok", "yes"), row(9, "ok", "no")])
    assert read(ann, bob).layers["label"] == {
        ("1", "ann"): "yes", ("1", "bob"): "yes", ("2", "ann"): "no", ("2", "bob"): "no",
    }  # fmt: skip


def test_a_later_file_meets_the_stores_items_on_their_text(corpus, write):
    corpus.imports.items(write("items.csv", "item,body\nx,Ada left\n7,Other\n"), texts=["body"])
    corpus.imports.annotations(write("ann.jsonl", [row(7, " Ada left", [1, 4, "PER"])]))
    ((item, spans),) = corpus.annotations("spans")[["item", "label"]].to_numpy()
    assert (item, spans[0][:3]) == ("x", (0, 3, "PER"))


def test_empty_rows_are_answers_with_a_warning_until_empty_settles_it(write, read, zipped):
    rows = {
        "ann": [row(1, "Ada", [0, 3, "PER"]), row(2, "no")],
        "bob": [row(1, "Ada"), row(2, "no")],
    }
    files = {f"{name}.jsonl": "\n".join(map(json.dumps, own)) for name, own in rows.items()}
    file = write("export.zip", zipped(files))
    unsaid, answer, unseen = (read(file, empty=meaning) for meaning in (None, "answer", "unseen"))
    assert len(unsaid.layers["spans"]) == 4
    assert '("ann" 1, "bob" 2)' in unsaid.notes
    assert answer.layers == unsaid.layers
    assert "--empty" not in answer.notes
    assert set(unseen.layers["spans"]) == {("1", "ann")}


def test_offsets_are_utf16_unless_said_otherwise(write, read):
    file = write("a.jsonl", [row(1, "🚀 Launch in Oslo!", [13, 17, "LOC"])])
    assert read(file).quotes() == {("1", "a"): [("Oslo", "LOC")]}
    assert "converted the offsets of 1 span from UTF-16" in read(file).notes
    assert read(file, offsets="code-points").quotes() == {("1", "a"): [("slo!", "LOC")]}
    assert "1 span with an end inside a word" in read(file, offsets="code-points").notes
    assert "inside a word" not in read(file).notes


def test_spans_after_a_crlf_are_said_to_be_unproved(write, read):
    file = write("a.jsonl", [row(1, "Ada\r\nOslo", [0, 3, "PER"], [5, 9, "LOC"])])
    assert "after a CRLF: 1 span" in read(file).notes


def test_an_empty_classification_is_an_answer_only_among_label_sets(write, read):
    file = write("a.jsonl", [row(1, "One", "x"), row(2, "Two")])
    assert read(file).layers["label"] == {("1", "a"): "x"}
    assert read(file, kind="multilabel").layers["label"] == {("1", "a"): ("x",), ("2", "a"): ()}


def test_the_oldest_exports_name_a_user_on_each_span(write, read):
    spans = [{"label": 3, "start_offset": 0, "end_offset": 3, "user": user} for user in (1, 2)]
    found = read(write("a.jsonl", [{"id": 1, "text": "Ada", "annotations": spans}]))
    assert found.quotes() == {("1", "1"): [("Ada", "3")], ("1", "2"): [("Ada", "3")]}


def test_files_of_one_name_are_told_apart_by_their_folders(write, read):
    files = [write(f"{name}/all.jsonl", [row(1, "One", "x")]) for name in ("ann", "bob")]
    assert set(read(*files).layers["label"]) == {("1", "ann"), ("1", "bob")}


def test_every_bad_row_is_named(write, read):
    rows = [row(1, "Ada", [0, 9, "PER"]), row(2, "Bo", [0, 2, "PER"]), row(3, "Cy", [0, "x", "P"])]
    with pytest.raises(DataError, match=r"(?s)2 bad rows.*line 1.*line 3"):
        read(write("a.jsonl", rows))


def test_an_older_export_is_recognised_however_late_its_first_span(write, read):
    rows = [{"id": id, "text": f"Ada {id}", "label": []} for id in range(50)]
    rows[-1]["label"] = [[0, 3, "PER"]]
    quotes = read(write("ann.jsonl", rows)).quotes()
    assert (len(quotes), quotes["49", "ann"]) == (50, [("Ada", "PER")])


@pytest.mark.parametrize("ids", [(1, 2, 3), (7, 8, 9)])
def test_documents_with_one_text_are_told_apart_by_their_other_fields(write, read, ids):
    def file(name, ids, aspects):
        pairs = zip(ids, aspects, strict=True)
        return write(name, [row(id, "Fine", f"on {a}", aspect=a, batch=name) for id, a in pairs])

    ann = file("ann.jsonl", (1, 2, 3), ("food", "price", "staff"))
    found = read(ann, file("bob.jsonl", ids, ("price", "food", "staff")))
    assert found.layers["label"] == {
        (item, who): f"on {aspect}"
        for item, aspect in (("1", "food"), ("2", "price"), ("3", "staff"))
        for who in ("ann", "bob")
    }
    assert "whatever their" not in found.notes


def test_joining_on_the_text_despite_other_fields_is_pointed_out(write, read):
    ann = write("ann.jsonl", [row(1, "Fine", "yes", aspect="food", site="a")])
    bob = write("bob.jsonl", [row(1, "Fine", "no", aspect="price", site="a")])
    assert 'same text, whatever their "aspect".' in read(ann, bob).notes
    assert len(read(ann, bob, texts=("text", "aspect")).items) == 2


def test_a_later_import_tells_documents_with_one_text_apart_too(corpus, write):
    def file(name, *aspects):
        return write(name, [row(id, "Fine", a, aspect=a) for id, a in enumerate(aspects, 1)])

    corpus.imports.annotations(file("ann.jsonl", "food", "price"))
    corpus.imports.annotations(file("bob.jsonl", "price", "food"))
    labels = corpus.annotations().groupby("item")["label"].agg(list).to_dict()
    assert labels == {"1": ["food", "food"], "2": ["price", "price"]}
