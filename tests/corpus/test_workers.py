import pytest

HEAD = "item,annotator,label"


def answers(people=("a", "b", "c", "d"), items=range(40), wrong=("liar",), more=""):
    """Item n is `yes` when n is odd, and everyone but the `wrong` says so."""
    return "".join(
        f"i{n},{who},{'yes' if n % 2 != (who in wrong) else 'no'}{more}\n"
        for who in (*people, *wrong)
        for n in items
    )


@pytest.fixture
def crowd(corpus, write):
    corpus.imports.annotations(write("a.csv", f"{HEAD}\n{answers()}"))
    return corpus


def test_screening_changes_nothing_until_applied_and_restoring_reverses_it(crowd, cli):
    first = cli("workers screen --json").json["workers"][0]
    assert (first["annotator"], first["verdict"], first["excluded"]) == ("liar", "exclude", False)
    assert "Nothing was changed" in cli("workers screen").out
    assert len(crowd.annotations()) == 200
    assert cli("workers screen --apply --as boss --json").json["applied"] == ["liar"]
    assert len(crowd.annotations()) == 160
    again = crowd.workers.screen(apply=True)
    assert (again.applied, again["liar"].excluded_by) == ((), "boss")
    assert "Agreement with the others is 0%" in again["liar"].excluded_why
    cli("workers restore liar")
    assert len(crowd.annotations()) == 200


def test_screening_does_not_overrule_a_person_who_restored_a_worker(crowd):
    crowd.workers.screen(apply=True)
    crowd.workers.restore("liar")
    screened = crowd.workers.screen(apply=True)
    assert screened.applied == ()
    assert "a person restored" in screened.notes[-1]
    assert crowd.workers.exclude("liar").changed == ("liar",)


def test_an_exclusion_says_how_much_of_the_truth_it_would_change(crowd, cli):
    crowd.truth.adjudicate(method="majority")
    assert "would change 40 decisions" in cli("workers exclude a b c d").err
    assert "No answer counts any more" in cli("workers exclude liar").err
    assert "Excluded already" in cli("workers exclude liar").err
    assert 'Did you mean "liar"' in cli("workers restore lier", code=1).err


def test_a_bad_check_is_held_against_nobody(crowd, write):
    crowd.imports.checks(write("c.csv", "item,label\ni0,no\ni1,yes\ni2,no\ni3,yes\ni4,yes\n"))
    screened = crowd.workers.screen()
    assert (screened["a"].checks_passed, screened["a"].checks_met) == (4, 4)
    assert (screened["liar"].checks_passed, screened["liar"].answers) == (0, 35)
    assert "1 bad check" in screened.notes[0]


def test_rejected_work_is_judged_but_nobody_is_compared_with_it(corpus, write):
    rows = answers(("a", "b"), wrong=(), more=",x,approved,400")
    rows += answers((), more=",y,rejected,40")
    corpus.imports.annotations(write("a.csv", f"{HEAD},assignment,status,seconds\n{rows}"))
    screened = corpus.workers.screen()
    assert screened["a"].agreement.value == pytest.approx(1, abs=1e-6)
    assert (screened["a"].seconds, screened["liar"].seconds) == (10, 1)
    assert screened["liar"].verdict == "exclude"


def test_a_pilot_is_screened_only_when_named(corpus, write, cli):
    corpus.rounds.create("trial", pilot=True)
    corpus.imports.annotations(write("a.csv", f"{HEAD}\n{answers()}"), round="trial")
    assert "--round names it" in cli("workers screen", code=1).err
    assert corpus.workers.screen(rounds=["trial"]).named("exclude") == ["liar"]


def test_a_worker_who_met_only_checks_is_screened_too(crowd, write):
    known = "".join(f"i{n},{'yes' if n % 2 else 'no'}\n" for n in range(50, 64))
    crowd.imports.checks(write("c.csv", f"item,label\n{known}"))
    rows = answers(("good",), range(50, 64), wrong=("poor",))
    crowd.imports.annotations(write("b.csv", f"{HEAD}\n{rows}"))
    screened = crowd.workers.screen()
    assert (screened["good"].verdict, screened["poor"].verdict) == ("keep", "exclude")


def test_the_answers_behind_a_verdict_are_shown(crowd, write, cli):
    crowd.imports.checks(write("c.csv", "item,label\ni0,no\n"))
    shown = cli("workers show liar --limit 1 --json").json
    assert shown["failed_checks"] == [
        {"item": "i0", "text": None, "given": "yes", "expected": ["no"]}
    ]
    assert shown["against"] == [{"item": "i1", "text": None, "given": "no", "expected": ["yes ×4"]}]
    assert "Checks failed" in cli("workers show liar").out


def test_screening_lifts_the_majority_vote_on_snow_rte(data, root, monkeypatch):
    monkeypatch.syspath_prepend(root)
    from benchmarks.screening_lift import figures

    found = figures(data / "crowd" / "snow_rte", 0.1, seed=0)
    assert found["before"] < 0.91 < 0.92 <= found["after"]
