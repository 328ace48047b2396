"""Library calls beside their peers. Both sides go from the same data to the same numbers.

A job takes the side, makes the data and imports what it needs, and returns the work to time.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd
from benchmarks.speed.crowds import LABELS, SHARES, crowd, million, names

Work = Callable[[], list[float]]

RESAMPLES = 10_000
_CROWD_KIT = {"item": "task", "annotator": "worker"}


def alpha(ours: bool) -> Work:
    frame = million()
    if ours:
        from corpusmith import agreement

        return lambda: [agreement.alpha(frame, scale="nominal").value]
    import krippendorff

    def work() -> list[float]:
        (item, items), (label, labels) = (pd.factorize(frame[name]) for name in ("item", "label"))
        counts = np.bincount(item * len(labels) + label, minlength=len(items) * len(labels))
        table = counts.reshape(len(items), -1)
        return [krippendorff.alpha(value_counts=table, level_of_measurement="nominal")]

    return work


def pairs(ours: bool) -> Work:
    frame = crowd(20_000, 200)
    if ours:
        from corpusmith import agreement

        return lambda: [agreement.by_pair(frame).frame["cohen"].astype(float).mean()]
    from sklearn.metrics import cohen_kappa_score

    def work() -> list[float]:
        coded = frame.assign(label=pd.factorize(frame["label"])[0])
        given = coded.pivot(index="annotator", columns="item", values="label").to_numpy()
        seen = ~np.isnan(given)
        kappas = [
            cohen_kappa_score(given[a, both], given[b, both])
            for a, b in combinations(range(len(given)), 2)
            if (both := seen[a] & seen[b]).any()
        ]
        return [np.nanmean(kappas)]

    return work


def _shares(labels: pd.Series) -> list[float]:
    return labels.value_counts(normalize=True).reindex(LABELS).tolist()


def dawid_skene(ours: bool) -> Work:
    frame = million()
    if ours:
        from corpusmith.aggregation import aggregate

        return lambda: _shares(aggregate(frame, "dawid-skene", iterations=20).labels)
    from crowdkit.aggregation import DawidSkene

    model = DawidSkene(n_iter=20, tol=-np.inf)
    return lambda: _shares(model.fit_predict(frame.rename(columns=_CROWD_KIT)))


def mace(ours: bool) -> Work:
    frame = crowd(20_000, 200)
    if ours:
        from corpusmith.aggregation import aggregate

        return lambda: _shares(aggregate(frame, "mace", restarts=10, iterations=50).labels)
    from crowdkit.aggregation import MACE

    model = MACE(n_restarts=10, n_iter=50)
    return lambda: _shares(model.fit_predict(frame.rename(columns=_CROWD_KIT)))


def randomisation(ours: bool) -> Work:
    random, size = np.random.default_rng(0), 10_000
    truth = random.choice(5, size, p=SHARES)
    a, b = (np.where(random.random(size) < 0.7, truth, random.integers(5, size=size)) for _ in "ab")
    gold, a, b = (pd.Series(LABELS[codes], names("item", size)) for codes in (truth, a, b))
    if ours:
        from corpusmith.significance import compare

        def work() -> list[float]:
            (pair,) = compare(gold, {"a": a, "b": b}, metric="macro_f1", resamples=RESAMPLES).pairs
            return [pair.difference.value, pair.p]

        return work
    from scipy.stats import permutation_test
    from sklearn.metrics import f1_score

    def peer() -> list[float]:
        truth, *sides = (pd.Index(LABELS).get_indexer(series) for series in (gold, a, b))

        def difference(x: np.ndarray, y: np.ndarray) -> float:
            return f1_score(truth, x, average="macro") - f1_score(truth, y, average="macro")

        found = permutation_test(
            sides, difference, permutation_type="samples", n_resamples=RESAMPLES, batch=100, rng=0
        )
        return [found.statistic, found.pvalue]

    return peer


def _tagged(sentences: int = 25_000, tokens: int = 20) -> tuple[list[list[str]], list[list[str]]]:
    """Sentences with 2.5 spans each, of which the system gets about one in seven wrong."""
    gold, predicted = [], []
    for draws in np.random.default_rng(0).random((sentences, tokens // 4, 4)).tolist():
        gold.append([])
        predicted.append([])
        for present, length, label, slip in draws:
            size, name = int(length * 3) + 1, ("PER", "ORG", "LOC", "MISC")[int(label * 4)]
            marked = [f"B-{name}", *[f"I-{name}"] * (size - 1), *["O"] * (4 - size)]
            own = marked if present < 0.5 else ["O"] * 4
            slipped = ["O", *own[:3]] if slip > 0.04 else ["B-ORG", *own[1:]]
            gold[-1] += own
            predicted[-1] += own if slip > 0.1 else slipped
    return gold, predicted


def spans(ours: bool) -> Work:
    """What seqeval's report holds: precision, recall and F1, for each label and averaged."""
    sides = _tagged()
    averages = ("micro", "macro", "weighted")
    if ours:
        from corpusmith import metrics
        from corpusmith.metrics.tags import spans_in_tags

        wanted = [f"{average}_{m}" for average in averages for m in ("precision", "recall", "f1")]

        def work() -> list[float]:
            answers = ([spans_in_tags(tags) for tags in side] for side in sides)
            scores = metrics.score(*answers, metrics=wanted, resamples=0)
            return [scores[f"{average}_f1"].value for average in averages]

        return work
    from seqeval.metrics import classification_report

    def peer() -> list[float]:
        report = classification_report(*sides, output_dict=True)
        return [report[f"{average} avg"]["f1-score"] for average in averages]

    return peer


def folds(ours: bool) -> Work:
    """The result is how far a label's share in a fold, and a fold's size, are off at worst."""
    from benchmarks.splits import folds_of, grouped_corpus

    frame = grouped_corpus(0, "log-normal", 10, 100_000, 20_000)
    if ours:
        from corpusmith.splitting import split

        def divided() -> np.ndarray:
            return split(frame, folds=5, stratify="label", group="group").part[0]
    else:
        from sklearn.model_selection import StratifiedGroupKFold

        def divided() -> np.ndarray:
            return folds_of(StratifiedGroupKFold(5), frame, frame["label"], frame["group"])

    def work() -> list[float]:
        counts = np.zeros((5, frame["label"].max() + 1))
        np.add.at(counts, (divided(), frame["label"]), 1)
        sizes = counts.sum(axis=1, keepdims=True)
        off = np.abs(counts / sizes - counts.sum(axis=0) / len(frame)).max()
        return [off, np.ptp(sizes) / len(frame)]

    return work
