import runpy


def test_a_simulated_job_ends_with_three_accepted_answers_for_each_item(root, folder):
    job = runpy.run_path(str(root / "benchmarks" / "crowd_job.py"))["job"]
    figures = job(items=296, workers=10, bad=2)
    assert (figures["HITs"], figures["planned"]) == (30, 18.00)
    assert (figures["bad out"], figures["honest out"]) == (2, 0)
    assert figures["rejected"] > 0
    assert figures["items with 3"] == 296
    assert figures["bill right"]
