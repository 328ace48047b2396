"""The randomisation test beside SciPy with scikit-learn, and span scores beside seqeval.

Run from the root as `python -m benchmarks.scoring_speed`. Times are CPU seconds, ours the best
of three. The peer's randomisation is timed on fewer resamples and scaled, unless `--full`.
"""

import argparse
import time

import numpy as np
import pandas as pd
from scipy.stats import permutation_test
from seqeval.metrics import classification_report
from sklearn.metrics import f1_score

from corpusmith import metrics, significance
from corpusmith.metrics.tags import spans_in_tags

ITEMS = RESAMPLES = 10_000
SENTENCES, TOKENS = 25_000, 20
AVERAGES = [
    f"{average}_{measure}"
    for average in ("micro", "macro", "weighted")
    for measure in ("precision", "recall", "f1")
]


def timed(work, times=1):
    seconds = []
    for _ in range(times):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def randomisation(random, peer_resamples):
    truth = random.integers(5, size=ITEMS)
    a, b = (
        np.where(random.random(ITEMS) < 0.7, truth, random.integers(5, size=ITEMS)) for _ in "ab"
    )
    ids, names = [f"item{at}" for at in range(ITEMS)], np.array(list("abcde"))
    gold, first, second = (pd.Series(names[codes], index=ids) for codes in (truth, a, b))

    def difference(x, y):
        return f1_score(truth, x, average="macro") - f1_score(truth, y, average="macro")

    options = {"permutation_type": "samples", "n_resamples": peer_resamples, "rng": 0}
    theirs, peer = timed(lambda: permutation_test((a, b), difference, batch=100, **options))
    systems = {"a": first, "b": second}
    ours, found = timed(
        lambda: significance.compare(gold, systems, metric="macro_f1", resamples=RESAMPLES), 3
    )
    assert abs(found.pairs[0].difference.value - peer.statistic) < 1e-9
    yield "randomisation test of macro-F1", ours, theirs * RESAMPLES / peer_resamples, "500×"


def tagged(random):
    """Sentences with 2.5 spans each, of which the system gets about one in seven wrong."""
    gold, predicted = [], []
    for draws in random.random((SENTENCES, TOKENS // 4, 4)).tolist():
        true, given = [], []
        for present, length, label, slip in draws:
            size, name = int(length * 3) + 1, ("PER", "ORG", "LOC", "MISC")[int(label * 4)]
            marked = [f"B-{name}", *[f"I-{name}"] * (size - 1), *["O"] * (4 - size)]
            own = marked if present < 0.5 else ["O"] * 4
            true += own
            given += own if slip > 0.1 else ["O", *own[:3]] if slip > 0.04 else ["B-ORG", *own[1:]]
        gold.append(true)
        predicted.append(given)
    return gold, predicted


def spans(random):
    sides = tagged(random)
    theirs, report = timed(lambda: classification_report(*sides, output_dict=True))

    def score(**options):
        return metrics.score(*([spans_in_tags(tags) for tags in side] for side in sides), **options)

    ours, found = timed(lambda: score(metrics=AVERAGES, resamples=0), 3)
    assert abs(found["macro_f1"].value - report["macro avg"]["f1-score"]) < 1e-9
    yield "span scores: seqeval's report, from tags", ours, theirs, "5×"
    yield "  all 24 metrics, with intervals", timed(score)[0], theirs, ""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--full", action="store_true", help="give the peer all its resamples")
    random, full = np.random.default_rng(0), parser.parse_args().full
    print(f"{'job':44}{'ours':>8}{'peer':>8}{'ratio':>8}  target")
    for job in (randomisation(random, RESAMPLES if full else 300), spans(random)):
        for title, ours, theirs, target in job:
            print(f"{title:44}{ours:8.2f}{theirs:8.1f}{theirs / ours:7.1f}×  {target}", flush=True)


if __name__ == "__main__":
    main()
