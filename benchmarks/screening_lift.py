"""What `workers screen --apply` does for the majority vote on public crowd data.

    python -m benchmarks.screening_lift [SET]... [--seeds 10] [--checks 0.1]

A seeded share of the experts' truth becomes checks, and accuracy is measured on the other items.
A tie earns its share of the credit, and an item left with no answer that of a blind guess.
Exits 1 if the mean on snow_rte is under 0.92.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd

from corpusmith import Corpus

DATA = Path(os.environ.get("CORPUSMITH_DATA", "../shared/data"))
TARGET = 0.92


def majority_accuracy(answers, truth):
    votes = pd.crosstab(answers["item"], answers["label"])
    labels = votes.columns.union(truth.unique())
    votes = votes.reindex(index=truth.index, columns=labels, fill_value=0)
    leading = votes.eq(votes.max(axis=1), axis=0).to_numpy()
    return (leading[range(len(truth)), labels.get_indexer(truth)] / leading.sum(axis=1)).mean()


def figures(folder, share, seed):
    truth = pd.read_csv(folder / "truth.csv", dtype=str).set_index("item")["label"]
    checks = truth.sample(frac=share, random_state=seed)
    rest = truth.drop(checks.index)
    with tempfile.TemporaryDirectory() as scratch, Corpus.scratch() as corpus:
        corpus.imports.annotations(folder / "labels.csv", on_conflict="last")
        if len(checks):
            checks.to_csv(Path(scratch, "checks.csv"))
            corpus.imports.checks(Path(scratch, "checks.csv"))
        before = corpus.annotations()
        screened = corpus.workers.screen(apply=True)
        after = corpus.annotations()
    right = (before["label"] == before["item"].map(rest))[before["item"].isin(rest.index)]
    excluded = before["annotator"][right.index].isin(screened.applied)
    return {
        "workers": len(screened.workers),
        "excluded": len(screened.applied),
        "right, excluded": right[excluded].mean(),
        "right, kept": right[~excluded].mean(),
        "before": majority_accuracy(before, rest),
        "after": majority_accuracy(after, rest),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=["snow_rte"], help="folders of crowd/, or all")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--checks", type=float, default=0.1)
    options = parser.parse_args()
    crowd = DATA / "crowd"
    if not crowd.is_dir():
        print(f"Skipped: the public corpora are not at {DATA}; point CORPUSMITH_DATA at them.")
        return 0
    every = sorted(folder.name for folder in crowd.iterdir() if folder.is_dir())
    rows = {}
    for name in every if options.sets == ["all"] else options.sets:
        runs = pd.DataFrame(figures(crowd / name, options.checks, s) for s in range(options.seeds))
        rows[name] = {**runs.mean(), "lowest after": runs["after"].min()}
    print(pd.DataFrame(rows).T.round(4).to_string())
    return int(rows.get("snow_rte", {"after": 1})["after"] < TARGET)


if __name__ == "__main__":
    sys.exit(main())
