import json

import pytest

from corpusmith.core.errors import DataError


def tsv(first="PER", second="_", header="#T_SP=my.Entity|value"):
    return (
        f"#FORMAT=WebAnno TSV 3.3\n{header}\n\n\n#Text=Ada Byron\n"
        f"1-1\t0-3\tAda\t{first}\t\n1-2\t4-9\tByron\t{second}\t\n"
    )


@pytest.mark.parametrize(
    ("first", "second", "quotes"),
    [
        ("PER", "PER", [("Ada", "PER"), ("Byron", "PER")]),
        ("PER[1]|X[2]", "PER[1]", [("Ada", "X"), ("Ada Byron", "PER")]),
        ("a\\|b\\[1\\]", "*", [("Ada", "a|b[1]"), ("Byron", "unlabelled")]),
    ],
)
def test_numbers_join_rows_bars_stack_and_backslashes_escape(write, read, first, second, quotes):
    found = read(write("ann/d.tsv", tsv(first, second)))
    assert found.quotes("Entity") == {("d", "ann"): quotes}


def test_sentences_stand_at_their_offsets_and_subtokens_cut_words(write, read):
    more = "\n#Text=In\n#Text=Oslo\n2-1\t12-14\tIn\t_\n2-2\t15-19\tOslo\t_\n2-2.1\t15-17\tOs\tX\n"
    found = read(write("ann/d.tsv", tsv("_") + more))
    assert found.items["d"]["text:text"] == "Ada Byron   In\nOslo"
    assert found.quotes("Entity") == {("d", "ann"): [("Os", "X")]}


def test_one_feature_is_the_label_and_the_others_are_counted(write, read):
    file = write("ann/d.tsv", tsv("Q7\tPER", "_\t_", "#T_SP=my.Entity|identifier|value"))
    assert read(file).quotes("Entity")["d", "ann"] == [("Ada", "PER")]
    assert '1 "identifier" value' in read(file).notes
    assert read(file, columns={"label": "identifier"}).quotes("Entity")["d", "ann"] == [
        ("Ada", "Q7")
    ]


def test_chains_are_counted(write, read):
    header = "#T_SP=my.Entity|value\n#T_CH=my.Link|referenceType|referenceRelation"
    found = read(write("ann/d.tsv", tsv("PER\tpr[1]\t*->1-1", "_\tpr[1]\t*->1-2", header)))
    assert "2 chain links" in found.notes


def test_files_of_one_text_in_one_folder_are_its_annotators(write, read):
    files = write("letter.txt/ann.tsv", tsv()), write("letter.txt/bob.tsv", tsv("_"))
    assert set(read(*files).layers["Entity"]) == {("letter", "ann"), ("letter", "bob")}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tsv().replace("4-9", "5-9"), 'line 7: the sentence has no "Byron"'),
        (tsv().rsplit("1-2", 1)[0], "line 6: the tokens stop before"),
        (tsv().removesuffix("\t_\t\n"), "line 7: The header promises"),
        ("#FORMAT=WebAnno TSV 2\n", "not WebAnno TSV 3"),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(write, read, content, cause):
    with pytest.raises(DataError, match=cause):
        read(write("ann/d.tsv", content))


@pytest.fixture
def project(write, zipped):
    work = {
        "done": ("FINISHED", "PER"),
        "none": ("FINISHED", "_"),
        "busy": ("IN_PROGRESS", "PER"),
        "peeked": ("IN_PROGRESS", "_"),
        "locked": ("IGNORE", "PER"),
        "new": ("NEW", "_"),
    }
    states = [{"name": "d.txt", "user": user, "state": state} for user, (state, _) in work.items()]
    files = {f"annotation/d.txt/{user}.tsv": tsv(tag) for user, (_, tag) in work.items()}
    files["annotation/d.txt/INITIAL_CAS.tsv"] = tsv("_")
    files["curation/d.txt/CURATION_USER.tsv"] = tsv("PER[1]", "PER[1]")
    files["exportedproject123.json"] = json.dumps({"annotation_documents": states})
    return write("project.zip", zipped(files | {"source/d.txt": "Ada Byron"}))


def test_a_projects_states_say_who_answered(project, read):
    assert {user for _, user in read(project).layers["Entity"]} == {"done", "none", "busy"}
    assert ("d", "peeked") in read(project, empty="answer").layers["Entity"]


def test_a_projects_truth_is_its_curation(project, read):
    assert read(project, role="truth").quotes("Entity") == {("d", None): [("Ada Byron", "PER")]}


def test_a_backup_without_tsv_says_how_to_export(write, read, zipped):
    files = {"exportedproject.json": "{}", "annotation_ser/d.txt/ann.ser": b"\xac\xed"}
    with pytest.raises(DataError, match="secondary format"):
        read(write("backup.zip", zipped(files)))
