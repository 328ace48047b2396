import pytest

from corpusmith.core.errors import DataError
from corpusmith.core.spans import Span

TEXT, ADA = "Ada left Oslo", "T1\tPER 0 3\tAda\n"


@pytest.fixture
def document(write):
    def document(stem, standoff, text=TEXT):
        write(f"{stem}.txt", text)
        return write(f"{stem}.ann", standoff)

    return document


def test_a_folder_for_each_annotator_is_read_whole_or_in_any_pieces(document, write, read):
    for stem in ("all/ann/d", "all/bob/d"):
        document(stem, ADA)
    write("all/annotation.conf", "[entities]\nPER\n")
    expected = {("d", "ann"): [("Ada", "PER")], ("d", "bob"): [("Ada", "PER")]}
    assert read("all").quotes() == expected
    assert read("all/ann", "all/annotation.conf", "all/bob").quotes() == expected
    assert read("all/ann/d.ann", "all/ann/d.txt", "all/bob/d.txt").quotes() == expected


def test_annotators_may_share_the_texts_above_them_in_a_zip(write, read, zipped):
    files = {"x/d.txt": TEXT, "x/ann/d.ann": ADA, "x/bob/d.ann": "", "__MACOSX/x/._d.ann": "\0"}
    assert set(read(write("a.zip", zipped(files))).layers["spans"]) == {("d", "ann"), ("d", "bob")}


def test_documents_under_other_names_meet_on_the_text(document, read):
    document("all/ann/d-ann", ADA)
    document("all/bob/d-bob", ADA)
    assert set(read("all").layers["spans"]) == {("d-ann", "ann"), ("d-ann", "bob")}


def test_one_name_for_two_texts_is_refused(document, read):
    document("all/ann/d", ADA)
    document("all/bob/d", ADA, "Ada left Rome")
    with pytest.raises(DataError, match='Item "d" has another text'):
        read("all")


def test_no_file_is_unseen_and_an_empty_one_is_in_doubt(document, write, read):
    document("ann/a", ADA)
    document("ann/b", "", "Nobody")
    write("ann/c.txt", "Never opened")
    found = read("ann")
    assert list(found.items) == ["a", "b", "c"]
    assert list(found.layers["spans"]) == [("a", "ann"), ("b", "ann")]
    assert '("ann" 1)' in found.notes
    assert list(read("ann", empty="unseen").layers["spans"]) == [("a", "ann")]


def test_fragments_are_kept_unless_only_a_line_end_parts_them(document, read):
    standoff = "T1\tA 9 13;0 3\tOslo Ada\r\nT2\tB 4 8;9 13\tleft Oslo\r\nT3\tC 0 3\r\n"
    found = read(document("ann/d", standoff, "Ada left\nOslo")).layers["spans"]["d", "ann"]
    assert found == (Span(0, 3, "C"), Span(0, 13, "A", ((0, 3), (9, 13))), Span(4, 13, "B"))


def test_a_quote_may_hold_a_line_separator(document, read):
    found = read(document("ann/d", "T1\tA 0 3\ta\u2028b\n", "a\u2028b"))
    assert found.quotes() == {("d", "ann"): [("a\u2028b", "A")]}


def test_what_is_not_modelled_is_counted(document, read):
    standoff = ADA + (
        "T2\tGo 4 8\tleft\nE1\tGo:T2 Who:T1\nA1\tPast E1\nM1\tNeg E1\nR1\tby Arg1:E1 Arg2:T1\t\n"
        "N1\tRef T1 Wiki:1\tAda\n#1\tAnnotatorNotes T1\thm\n*\tSame T1 T2\n"
    )
    found = read(document("ann/d", standoff))
    assert "2 attributes, 1 equivalence, 1 event, 1 normalisation, 1 note" in found.notes
    assert found.layers["relations"]["d", "ann"][0].source == Span(4, 8, "Go")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tLOC 8 11\tOslo", 'quotes "Oslo"'),
        ("T2\tLOC 9", "not a line of brat's"),
        ("T1\tLOC 9 13\tOslo", "used twice"),
        ("R1\tin Arg1:T1 Arg2:T9", "points at T9"),
    ],
)
def test_a_bad_line_is_named(document, read, line, cause):
    with pytest.raises(DataError, match=rf"d\.ann, line 2: .*{cause}"):
        read(document("ann/d", ADA + line))


def test_linking_nothing_is_an_answer_where_a_colleague_linked_something(document, read):
    document("all/ann/d", ADA + "R1\tis Arg1:T1 Arg2:T1\n")
    document("all/bob/d", ADA)
    found = read("all")
    assert found.layers["relations"]["d", "bob"] == ()
    assert 'named 2 annotators after folders: "ann", "bob"' in found.notes
    assert "relations" not in read("all/bob").layers


def test_files_beside_the_annotators_folders_do_not_make_them_one(document, read):
    for stem, standoff in {"all/ann/d": ADA, "all/bob/d": "", "all/d": ""}.items():
        document(stem, standoff)
    document("all/e", ADA, "Ada stayed")
    found, ada = read("all"), [("Ada", "PER")]
    assert found.quotes() == {("d", "ann"): ada, ("d", "bob"): [], ("e", "all"): ada}
    assert "passed over 1 empty file" in found.notes
