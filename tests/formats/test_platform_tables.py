"""CrowdFlower, Toloka and Qualtrics."""

import pandas as pd
import pytest

from corpusmith.store.checks import read_checks
from corpusmith.store.scheme import read_scheme


def answers(corpus, layer=None):
    return corpus.annotations(layer).to_numpy().tolist()


def checks(corpus):
    with corpus.store.reading() as tx:
        scheme = read_scheme(tx)
        return {check.item: check.accepted for check in read_checks(tx, scheme, scheme.pick(None))}


def test_crowdflower_brings_its_checks_and_leaves_tainted_work_out(corpus, write):
    page = "1/2/2020 10:00:00,1/2/2020 10:01:30"
    write(
        "a.csv",
        "_unit_id,_worker_id,_golden,_tainted,_started_at,_created_at,tone,tone_gold,post\n"
        f'1,v,true,false,{page},calm,"calm\ndry",Check\n2,v,false,false,{page},dry,,Real\n'
        f"2,w,false,true,{page},calm,,Real\n",
    )
    corpus.imports.annotations("a.csv", texts=["post"])
    assert answers(corpus, "tone") == [["2", "v", "dry"]]
    assert checks(corpus) == {"1": ("calm", "dry")}
    corpus.exports.annotations("out.csv")
    assert (
        pd.read_csv("out.csv")[["seconds", "annotator_kind"]].to_numpy().tolist()
        == [[90, "crowd"]] * 3
    )


def test_toloka_brings_its_checks_and_statuses(corpus, write):
    rows = [
        "INPUT:post OUTPUT:tone GOLDEN:tone ASSIGNMENT:task_id ASSIGNMENT:assignment_id "
        "ASSIGNMENT:worker_id ASSIGNMENT:status",
        "Check calm calm t1 a1 v APPROVED",
        "Real dry  t2 a1 v APPROVED",
        "Real calm  t2 a2 w REJECTED",
        "Real   t2 a3 x EXPIRED",
    ]
    corpus.imports.annotations(write("a.tsv", "\n".join(rows).replace(" ", "\t")))
    assert answers(corpus, "tone") == [["t2", "v", "dry"]]
    assert checks(corpus) == {"t1": ("calm",)}
    assert corpus.items()["text"].tolist() == ["Check", "Real"]


QUALTRICS = (
    "StartDate,Status,ResponseId,Q1.1,Q2.1,Q2.2,Q3.1,Q3.2\n"
    "Start Date,Response Type,Response ID,Your age?,How clear?,Why?,How clear?,Why?\n"
    + ",".join(
        f'"{{""ImportId"":""{id}""}}"'
        for id in (
            "startDate",
            "status",
            "_recordId",
            "QID1",
            "QID2",
            "QID3_TEXT",
            "QID4",
            "QID5_TEXT",
        )
    )
    + "\n2024-01-01,1,R_preview,30,1,,1,\n2024-01-01,0,R_a,41,4,Short,-99,\n"
    "2024-01-01,0,R_b,52,5,,2,Long\n2024-01-01,8,R_spam,9,1,,1,\n"
)


def test_qualtrics_blocks_are_items_and_previews_and_spam_do_not_count(corpus, write):
    corpus.imports.annotations(write("a.csv", QUALTRICS))
    assert answers(corpus) == [["Q2", "R_a", "4"], ["Q2", "R_b", "5"], ["Q3", "R_b", "2"]]


def test_qualtrics_columns_can_be_chosen(corpus, write):
    corpus.imports.annotations(write("a.csv", QUALTRICS), columns={"item": "Q{item}.2"})
    assert answers(corpus) == [["2", "R_a", "Short"], ["3", "R_b", "Long"]]


def test_real_platform_tables_import_with_the_files_own_counts(data, cli):
    def imported(name, **how):
        path = data / "platforms" / name
        cli(f"import annotations --db {name}.db", path)
        layers = cli(f"status --json --db {name}.db").json["layers"]
        return pd.read_csv(path, dtype=str, **how), {layer["name"]: layer for layer in layers}

    file, layers = imported("crowdflower_full_with_gold.csv")
    real = file[(file["_golden"] == "false") & (file["_tainted"] == "false")]
    layer = layers["verify_relationship"]
    assert (layer["annotations"], layer["counted"]) == (len(file), len(real))
    assert layer["checks"] == file.loc[file["_golden"] == "true", "_unit_id"].nunique()

    file, layers = imported("toloka_assignments.tsv", sep="\t")
    assert layers["R-4"]["annotations"] == file["OUTPUT:R-4"].count()
    assert (
        layers["R-4"]["checks"] == file.dropna(subset="GOLDEN:R-4")["ASSIGNMENT:task_id"].nunique()
    )

    file, layers = imported("qualtrics_export.csv", skiprows=[1, 2])
    assert layers["Q3"]["annotations"] == file.filter(regex=r"^Q\d+\.3$").count().sum()


def test_the_boxes_ticked_in_a_survey_are_a_label_set(corpus, write):
    write("a.csv", 'StartDate,ResponseId,Q1,Q2\n2024-01-01,R_1,"1,3",2\n')
    corpus.imports.annotations("a.csv", kind="multilabel")
    assert corpus.annotations()["label"].tolist() == [("1", "3"), ("2",)]


@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize(
    "content",
    [
        "_unit_id,_worker_id,_tainted,tone,tone_gold\nQ1,v,false,x,\nQ1,w,true,y,\n",
        "OUTPUT:tone,ASSIGNMENT:task_id,ASSIGNMENT:assignment_id,ASSIGNMENT:worker_id,"
        "ASSIGNMENT:status\nx,Q1,a,v,APPROVED\ny,Q1,b,w,REJECTED\n",
        "StartDate,Status,ResponseId,Q1\n2024-01-01,0,v,x\n2024-01-01,8,w,y\n",
    ],
)
def test_rejected_work_stays_out_when_a_script_has_recased_the_header(corpus, write, content, case):
    header, rows = content.split("\n", 1)
    corpus.imports.annotations(write("a.csv", f"{case(header)}\n{rows}"))
    assert [row[1:] for row in answers(corpus)] == [["v", "x"]]


@pytest.mark.parametrize(
    "content",
    [
        "_unit_id,_worker_id,_created_at,tone,tone_gold\n1,v,21.07.2015 00:30,x,\n",
        "StartDate,EndDate,ResponseId,Q1\n3/4/21 9:00,3/4/21 9:05,v,x\n",
    ],
)
def test_times_that_a_spreadsheet_rewrote_are_not_dropped_silently(corpus, write, content):
    assert "passed over" in "".join(corpus.imports.annotations(write("a.csv", content)).notes)


def test_a_survey_question_about_context_is_not_free_text(corpus, write):
    write("a.csv", "StartDate,ResponseId,Q1_context,Q2_TEXT\n2024-01-01,v,x,Why not\n")
    corpus.imports.annotations("a.csv")
    assert answers(corpus) == [["Q1_context", "v", "x"]]


def test_a_survey_in_another_language_loses_its_wording_and_its_previews(corpus, write):
    write(
        "a.csv",
        "StartDate,Status,ResponseId,DistributionChannel,Q1\n"
        "Startdatum,Antworttyp,Antwort-ID,Verteilungskanal,Wie gut?\n"
        "2024-01-01,Umfragevorschau,R_a,preview,1\n2024-01-01,IP-Adresse,R_b,anonymous,2\n",
    )
    corpus.imports.annotations("a.csv")
    assert answers(corpus) == [["Q1", "R_b", "2"]]


def test_a_survey_is_known_by_respelled_headers_and_keeps_an_undated_response(corpus, write):
    write("a.csv", "start_date,status,response_id,q1\nNA,0,v,x\nNA,8,w,y\n")
    corpus.imports.annotations("a.csv")
    assert answers(corpus) == [["q1", "v", "x"]]


def test_looped_questions_are_layers_though_each_loop_has_its_own_wording(corpus, write):
    write(
        "a.csv",
        "StartDate,ResponseId,1_Q1,1_Q2,2_Q1,2_Q2\n"
        "Start Date,Response ID,Cat - Clear?,Cat - True?,Dog - Clear?,Dog - True?\n"
        "2024-01-01,R_a,4,yes,5,no\n",
    )
    corpus.imports.annotations("a.csv")
    assert answers(corpus, "Q1") == [["1", "R_a", "4"], ["2", "R_a", "5"]]
    assert answers(corpus, "Q2") == [["1", "R_a", "yes"], ["2", "R_a", "no"]]
