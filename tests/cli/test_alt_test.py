import pytest


def answers(**lines):
    rows = [f"i{i},{who},{a}\n" for who, line in lines.items() for i, a in enumerate(line * 20)]
    return "item,annotator,label\n" + "".join(rows)


@pytest.fixture
def store(cli, write):
    cli("import annotations", write("h.csv", answers(ann="ab", bo="ab", cy="ab")))
    write("m.csv", answers(good="ab", bad="ba"))
    cli("import annotations m.csv --annotator-kind model")


def test_a_model_is_tested_against_the_humans_alone(cli, store):
    result = cli("alt-test good --json").json
    assert [row["annotator"] for row in result["annotators"]] == ["ann", "bo", "cy"]
    assert (result["passed"], result["winning_rate"], result["epsilon"]) == (True, 1, 0.2)
    assert '"good" can stand in' in cli("alt-test good --require").out


def test_failing_is_a_result_unless_passing_is_required(cli, store):
    assert "not shown to be able" in cli("alt-test bad").out
    cli("alt-test bad --require", code=3)
    assert 'Did you mean "good"' in cli("alt-test god", code=1).err


def test_a_crowd_gets_the_smaller_margin(cli, store):
    cli("annotators set-kind ann crowd")
    assert cli("alt-test good --json").json["epsilon"] == 0.1
    assert cli("alt-test good --epsilon 0.15 --json").json["epsilon"] == 0.15


def test_a_file_needs_no_store(cli, write):
    write("all.csv", answers(ann="ab", bo="ab", cy="ab", good="ab"))
    assert cli("alt-test good all.csv --json").json["passed"]


def test_a_model_in_a_file_needs_no_marking(cli, write):
    rows = [f"{item},{who},{'xy'[item % 2]}\n" for item in range(30) for who in ("a", "b", "bot")]
    write("all.csv", "item,annotator,label\n" + "".join(rows))
    result = cli("alt-test bot all.csv --json")
    assert result.json["passed"]
    assert "set-kind" not in result.err
