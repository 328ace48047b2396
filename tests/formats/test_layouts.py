import pytest

from corpusmith import Corpus
from corpusmith.core.errors import DataError

EXPECTED = [["i", "ann", "x"], ["i", "bob", "y"], ["j", "bob", "x"], ["k", "ann", "y"]]
LAYOUTS = {
    "usual names": {"a.csv": "Task ID,Worker,Answer\ni,ann,x\ni,bob,y\nj,bob,x\nk,ann,y\n"},
    "wide": {"a.csv": "id,ann,bob,gold\ni,x,y,x\nj,,x,x\nk,y,,y\n"},
    "transposed": {"a.csv": "rater,i,j,k\nann,x,,y\nbob,y,x,\n"},
    "a file each": {"ann.csv": "id,label\ni,x\nk,y\n", "bob.tsv": "id\tlabel\ni\ty\nj\tx\n"},
    "a folder each": {"ann/a.csv": "id,label\ni,x\nk,y\n", "bob/a.csv": "id,label\ni,y\nj,x\n"},
}


def answers(corpus, layer=None):
    return corpus.annotations(layer).to_numpy().tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_recognised_and_said(corpus, write, layout):
    result = corpus.imports.annotations([write(*file) for file in LAYOUTS[layout].items()])
    assert answers(corpus) == EXPECTED
    assert any("took" in note.lower() for note in result.notes)


@pytest.mark.parametrize(
    "content",
    [
        "id,genre,ann,bob\ni,news,x,y\nj,blog,y,x\n",
        "id,tone_ann,tone_bob,topic_ann,topic_bob\ni,1,2,1,1\n",
        "nr,ann,bob\n" + "".join(f"{n},1,2\n" for n in range(1, 9)),
    ],
)
def test_columns_that_may_not_be_annotators_are_refused(corpus, write, content):
    with pytest.raises(DataError, match="--column annotator=NAME"):
        corpus.imports.annotations(write("a.csv", content))


def test_a_pattern_gives_several_layers_from_a_wide_file(corpus, write, cli):
    write("a.csv", "id,tone_ann,tone_bob,topic_ann,topic_bob\ni,calm,angry,sport,\n")
    cli("import annotations a.csv --column 'annotator={layer}_{annotator}'")
    assert answers(corpus, "tone") == [["i", "ann", "calm"], ["i", "bob", "angry"]]
    assert answers(corpus, "topic") == [["i", "ann", "sport"]]


def test_a_long_file_gives_several_layers_and_an_id_of_several_columns(corpus, write, cli):
    write("a.csv", "doc,system,worker,fluency,score\n1,a|b,w,good,0.5\n1|a,b,w,poor,1.5\n")
    cli(
        "import annotations a.csv --column item=doc --column item=system "
        "--column label=fluency --column label=score"
    )
    assert [layer.kind for layer in corpus.layers.list()] == ["label", "number"]
    assert corpus.status().items == 2


def test_rows_without_ids_are_matched_on_their_text(corpus, write):
    corpus.imports.items(write("i.csv", "item,text\nknown,Seen before\n"))
    corpus.imports.annotations(write("a.csv", "text,r1,r2\nSeen  before,x,y\nNew,x,x\nNew,y,y\n"))
    corpus.imports.annotations(write("b.csv", "text,r3,r4\nNew,x,x\nSeen before,x,y\nNew,y,y\n"))
    counts = corpus.annotations().groupby("item").size()
    assert (len(counts), set(counts), counts["known"]) == (3, {4}, 4)


def test_a_blank_is_missing_unless_said_to_be_an_answer(corpus, write):
    write("a.csv", "id,r1,r2\ni,X,x\nj,x,\n")
    assert "--blank no" in "".join(corpus.imports.annotations("a.csv", dry_run=True).notes)
    corpus.imports.annotations("a.csv", blank="no")
    assert [row[2] for row in answers(corpus)] == ["x", "x", "x", "no"]


@pytest.mark.parametrize(
    ("options", "labels"),
    [("--missing NA", ["none"]), ("--labels none,NA", ["none", "NA"]), ("--labels none", ["none"])],
)
def test_na_among_words_needs_a_choice(corpus, write, cli, options, labels):
    write("a.csv", "item,annotator,label\ni,w,none\nj,w,NA\n")
    assert "--missing" in cli("import annotations a.csv", code=1).err
    cli(f"import annotations a.csv {options}")
    assert [row[2] for row in answers(corpus)] == labels


def test_labels_that_differ_in_case_are_two_only_if_the_scheme_lists_both(corpus, write):
    write("a.csv", "item,annotator,label\ni,w,us\nj,w,US\nk,w,Cafe\u0301\n")
    corpus.imports.annotations("a.csv", labels=["us", "US", "café"])
    assert [row[2] for row in answers(corpus)] == ["us", "US", "café"]


def test_two_columns_that_could_hold_the_label_are_refused(corpus, write, cli):
    write("a.csv", "item,annotator,answer,rating\ni,w,x,3\n")
    assert "--column label=NAME" in cli("import annotations a.csv", code=1).err


@pytest.mark.parametrize("name", ["wide.csv", "wide.xlsx"])
def test_a_wide_export_tells_an_empty_set_from_no_answer_and_says_what_it_loses(
    corpus, write, name
):
    rows = "item,annotator,label,seconds,text\ni,a,x|y,3,=1\ni,b,,4,=1\nj,b,x,5,two\n"
    corpus.imports.annotations(write("a.csv", rows))
    assert '"seconds"' in corpus.exports.annotations(name, format="wide").notes[0]
    with Corpus.scratch() as copy:
        copy.imports.annotations(name, layout="wide")
        assert answers(copy) == answers(corpus)
        assert copy.items().equals(corpus.items())


def test_real_wide_files_import_whole(data, cli):
    def measured(name, options=""):
        found = cli(f"agreement --measure alpha --json {options}", data / "wide" / name).json
        return found["items"], found["annotators"], found["annotations"], found["measures"]["alpha"]

    *counts, alpha = measured("reprohum_grammaticality_transposed.csv")
    assert counts == [200, 80, 600]
    assert alpha["value"] == pytest.approx(0.0363, abs=5e-5)  # van Miltenburg et al. (2023)
    assert measured("brighter_ron.csv")[:3] == (2560, 7, 5 * 2560 + 1960 + 1984)
    assert measured("stackoverflow_emotions.xlsx", "--sheet Love_all --blank no")[:3] == (
        4800,
        3,
        14400,
    )
