"""How many bad workers screening excludes, and how many honest ones, in a simulated job.

    python -m benchmarks.screening_simulated [--seeds 20] [--first-seed 0]

5,786 items get three answers each, ten to a HIT with two checks, from 64 workers whose loads are
lognormal. Honest workers are 78% to 96% accurate. Four are bad: one answers at random, one always
the same, one wrongly on purpose, and one rightly on checks alone. No times are given, so speed is
no help. The first design goes through a store; exits 1 if it misses a target.
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from corpusmith import Corpus, screening

ITEMS, ANSWERS, SIZE, WORKERS, CHECKS = 5786, 3, 10, 64, 100
BAD = ("random", "constant", "contrary", "checks only")
LEAST_CAUGHT, MOST_WRONGED = 0.95, 0.005


@dataclass(frozen=True)
class Design:
    name: str
    shares: tuple[float, ...] = (0.5, 0.5)
    checks: int = 2
    bad_hits: int | None = None
    sorted_items: bool = False


DESIGNS = (
    Design("two labels"),
    Design("four labels", (0.25,) * 4),
    Design("no checks", checks=0),
    Design("one label has 90% of the items", (0.9, 0.1)),
    Design("items sorted by label, taken in runs", sorted_items=True),
    Design("bad workers do just 3 HITs", bad_hits=3),
    Design("bad workers do just 5 HITs", bad_hits=5),
)


def takers(design, hits, rng):
    """Who does each HIT. Workers 0 to 3 are the bad ones."""
    keen = rng.lognormal(0, 1.2, WORKERS)
    if design.bad_hits:
        keen[: len(BAD)] = 0
    haunt, teams = rng.random(WORKERS), []
    for hit in range(hits):
        odds = keen * (np.exp(-10 * abs(haunt - hit / hits)) if design.sorted_items else 1)
        teams.append(rng.choice(WORKERS, ANSWERS, replace=False, p=odds / odds.sum()))
    teams = np.array(teams)
    if design.bad_hits:
        chosen = rng.choice(hits, (len(BAD), design.bad_hits), replace=False)
        teams[chosen, 0] = np.arange(len(BAD))[:, None]
    return teams


def simulate(design, seed):
    """The answers, each marked if it is to a check or right; and the checks' answers."""
    rng, labels = np.random.default_rng(seed), len(design.shares)
    truth = rng.choice(labels, ITEMS, p=design.shares)
    truth = np.concatenate(
        [np.sort(truth) if design.sorted_items else truth, np.arange(CHECKS) % 2]
    )
    rows = []
    for hit, team in enumerate(takers(design, -(-ITEMS // SIZE), rng)):
        hidden = [ITEMS + 2 * rng.integers(CHECKS // 2) + side for side in range(design.checks)]
        shown = [*range(hit * SIZE, min(hit * SIZE + SIZE, ITEMS)), *hidden]
        rows += [(item, worker, f"{hit}-{worker}") for worker in team for item in shown]
    frame = pd.DataFrame(rows, columns=["item", "annotator", "assignment"])
    right, worker, check = truth[frame["item"]], frame["annotator"], frame["item"] >= ITEMS
    wrong = (right + rng.integers(1, labels, len(frame))) % labels
    guess = rng.integers(labels, size=len(frame))
    careful = rng.random(len(frame)) < rng.uniform(0.78, 0.96, WORKERS)[worker]
    ways = [guess, 0, wrong, np.where(check, right, guess), np.where(careful, right, wrong)]
    frame["label"] = np.choose(np.minimum(worker, len(BAD)), ways)
    known = pd.Series(
        truth[ITEMS:], pd.RangeIndex(ITEMS, ITEMS + CHECKS, name="item"), name="label"
    )
    return frame.assign(to_check=check, right=frame["label"] == right), known


def through_a_store(frame, known):
    with tempfile.TemporaryDirectory() as folder, Corpus.scratch() as corpus:
        frame.drop(columns=["to_check", "right"]).to_csv(Path(folder, "answers.csv"), index=False)
        known.to_csv(Path(folder, "checks.csv"))
        corpus.imports.annotations(Path(folder, "answers.csv"))
        corpus.imports.checks(Path(folder, "checks.csv"))
        return corpus.workers.screen(apply=True).applied


def outcomes(design, seed):
    frame, known = simulate(design, seed)
    if design is DESIGNS[0]:
        excluded = through_a_store(frame, known)
    else:
        once = frame.drop_duplicates(["item", "annotator"])
        excluded = screening.screen(once, known).named("exclude")
    workers = frame.groupby("annotator").agg(hits=("assignment", "nunique"))
    workers["screen"] = workers.index.isin([int(name) for name in excluded])
    passed = frame[frame["to_check"]].groupby("annotator")["right"].mean()
    workers["rule"] = passed.reindex(workers.index) < 0.75
    return workers


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    rows, met = {}, True
    for design in DESIGNS:
        workers = pd.concat(outcomes(design, seed) for seed in seeds)
        bad = workers[(workers.index < len(BAD)) & (workers["hits"] >= 3)]
        honest = workers[workers.index >= len(BAD)]
        rows[design.name] = {
            f"{who}, {method}": f"{group[method].sum()}/{len(group)} {group[method].mean():6.1%}"
            for method in ("screen", "rule")
            for who, group in (("bad", bad), ("honest", honest))
        }
        if design is DESIGNS[0]:
            met = bad["screen"].mean() >= LEAST_CAUGHT and honest["screen"].mean() <= MOST_WRONGED
    print("Workers excluded. Bad: those with three or more HITs. Rule: under 75% on checks.")
    print(pd.DataFrame(rows).T.to_string())
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
