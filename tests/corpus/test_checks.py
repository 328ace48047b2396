import pytest


@pytest.fixture
def decided(corpus, write):
    """Items u0 to u5 are unanimous, two of them `yes`; s0 is split two to one."""
    rows = [f"u{n},{who},{'yes' if n < 2 else 'no'}" for n in range(6) for who in "abc"]
    rows += ["s0,a,yes", "s0,b,yes", "s0,c,no"]
    corpus.imports.annotations(write("a.csv", "item,annotator,label\n" + "\n".join(rows)))
    corpus.truth.adjudicate(method="majority")
    return corpus


def states(corpus):
    return {check.item: check.state for check in corpus.checks.list().checks}


def test_promoted_items_stay_in_the_corpus(decided, cli):
    before = decided.truth.frame()
    assert cli("checks promote --json").json["items"] == [f"u{n}" for n in range(6)]
    assert len(decided.annotations()) == 21
    assert decided.truth.frame().equals(before)
    assert decided.rounds.create("next").items == 7


def test_a_draw_is_even_over_the_labels(decided):
    decided.checks.promote(count=4)
    assert sorted(c.accepted[0] for c in decided.checks.list().checks) == ["no", "no", "yes", "yes"]


def test_a_disputed_item_needs_an_experts_truth(decided, cli):
    assert "lacks an expert's or a unanimous truth" in cli("checks promote s0", code=1).err
    assert "No further item" in cli("checks promote --min-answers 4", code=1).err
    cli("decide s0 --label no")
    assert decided.checks.promote(source="expert").items == ("s0",)


def test_only_answers_given_as_a_check_are_graded_and_left_out(decided, write):
    decided.checks.promote("u0")
    rows = "item,annotator,label,assignment,check\nu0,d,no,x,true\nu1,d,yes,x,false\n"
    decided.imports.annotations(write("b.csv", rows))
    (check,) = decided.checks.list().checks
    assert (check.answers, check.passed) == (1, 0)
    assert len(decided.annotations()) == 22


def test_imported_truth_also_grades_the_ordinary_answers(decided, write):
    decided.imports.truth(write("t.csv", "item,label\ns0,no\n"))
    decided.checks.promote("s0")
    (check,) = decided.checks.list().checks
    assert (check.answers, check.passed) == (3, 1)
    assert len(decided.annotations()) == 21


def test_a_promoted_check_goes_stale_when_its_truth_changes(decided, cli):
    decided.checks.promote("u0")
    cli("decide u0 --label no")
    assert states(decided) == {"u0": "stale"}
    decided.checks.promote("u0")
    assert [(c.state, c.accepted) for c in decided.checks.list().checks] == [("active", ("no",))]


def test_a_bad_check_is_flagged_and_can_be_retired(decided, write, cli):
    noted = decided.imports.checks(write("c.csv", "item,label\nu0,yes\nu1,yes\nu2,no\nu3,yes\n"))
    assert "checks promote" in noted.notes[-1]
    listing = cli("checks list")
    assert "3 of 3" in listing.out
    assert 'Most good workers fail 1 check: "u3"' in listing.err
    cli("checks retire u0 --bad")
    assert states(decided) == {"u0": "retired", "u1": "active", "u2": "active", "u3": "retired"}
    assert "There is no check" in cli("checks retire u5", code=1).err


def test_a_limit_that_means_nothing_for_the_layer_is_refused(decided, write, cli):
    assert "Leave out --tolerance" in cli("checks promote --tolerance 1", code=2).err
    write("c.csv", "item,label,min_f1\nc,yes,0.5\n")
    assert "line 2: An F1 is for spans" in cli("import checks c.csv", code=1).err


def test_an_imported_tolerance_is_applied(corpus, write):
    corpus.imports.annotations(write("a.csv", "item,annotator,label\nc,a,4.5\nc,b,5.6\n"))
    corpus.imports.checks(write("c.csv", "item,label,tolerance\nc,5,0.5\n"))
    (check,) = corpus.checks.list().checks
    assert (check.answers, check.passed) == (2, 1)


@pytest.mark.parametrize("retired_after", [0, 1])
@pytest.mark.parametrize("undone", [0, 1])
def test_a_retired_check_that_two_files_hold_outlasts_either(corpus, write, retired_after, undone):
    made = []
    for at, rows in enumerate(["c1,x\n", "c1,x\nc2,y\n"]):
        made.append(corpus.imports.checks(write("c.csv", "item,label\n" + rows)))
        if at == retired_after:
            corpus.checks.retire("c1")
    corpus.imports.annotations(write("a.csv", "item,annotator,label\nc1,v,x\ni,v,x\n"))
    corpus.imports.undo(made[undone].id)
    assert {check.item: check.state for check in corpus.checks.list().checks}["c1"] == "retired"
    assert corpus.annotations()["item"].tolist() == ["i"]
