"""Our folds beside `StratifiedGroupKFold` and `iterative-stratification`, on simulated corpora.

Run `python -m benchmarks.splits [groups] [sets]`. Figures come as ours / the peer's.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from corpusmith import splitting

FOLDS = 5
SEEDS = range(100, 110)
SHARES = np.array([0.45, 0.25, 0.15, 0.09, 0.045, 0.015])
GROUP_SIZES = {
    "log-normal": lambda rng, groups: rng.lognormal(0, 1.2, groups),
    "Dirichlet": lambda rng, groups: rng.dirichlet(np.full(groups, 0.5)),
    "Zipf": lambda rng, groups: 1 / np.arange(1, groups + 1),
    "Pareto": lambda rng, groups: rng.pareto(1.2, groups) + 0.2,
}


def grouped_corpus(seed, sizes, likeness, items=2000, groups=60):
    """Each group has label shares of its own: the higher `likeness`, the nearer the whole's."""
    rng = np.random.default_rng(seed)
    weights = GROUP_SIZES[sizes](rng, groups)
    group = np.repeat(
        np.arange(groups), 1 + rng.multinomial(items - groups, weights / weights.sum())
    )
    own = rng.dirichlet(SHARES * likeness, groups).cumsum(axis=1)
    label = (rng.random((items, 1)) > own[group, :-1]).sum(axis=1)
    return pd.DataFrame({"label": label, "group": group})


def label_sets(seed, items, labels):
    """Labels from common to rare, which tend to come together."""
    rng = np.random.default_rng(seed)
    rates = np.geomspace(0.4, 6 / items, labels)
    return rng.random((items, labels)) < rates * rng.gamma(2, 0.5, (items, 1))


def folds_of(peer, *data):
    fold = np.zeros(len(data[0]), dtype=int)
    for number, (_, test) in enumerate(peer.split(*data)):
        fold[test] = number
    return fold


def quality(fold, has):
    """The worst and the mean deviation of a label's share, labels missing, and the size range."""
    sizes = np.bincount(fold, minlength=FOLDS)
    counts = np.array([has[fold == number].sum(axis=0) for number in range(FOLDS)])
    off = np.abs(counts / np.maximum(sizes, 1)[:, None] - has.mean(axis=0))
    return off.max(), off.mean(), ((counts == 0) & has.any(axis=0)).sum(), np.ptp(sizes)


def both_grouped(frame, seed):
    """Our quality, then the peer's."""
    has = np.eye(len(SHARES), dtype=bool)[frame["label"]]
    ours = splitting.split(frame, folds=FOLDS, stratify="label", group="group", seed=seed).part[0]
    theirs = folds_of(StratifiedGroupKFold(FOLDS), frame, frame["label"], frame["group"])
    return quality(ours, has), quality(theirs, has)


def line(title, runs):
    """Medians over the corpora, but missing labels in all."""
    runs = np.array(runs)
    (worst, mean, _, sizes), missing = np.median(runs, axis=0).T, runs[:, :, 2].sum(axis=0)
    print(
        f"{title:26} worst {100 * worst[0]:5.2f} /{100 * worst[1]:5.2f} = {worst[0] / worst[1]:.2f}"
        f"  mean {100 * mean[0]:.2f} / {100 * mean[1]:.2f}"
        f"  missing {missing[0]:2.0f} / {missing[1]:2.0f}"
        f"  size range {sizes[0]:5.1f} / {sizes[1]:5.1f}",
        flush=True,
    )


def groups():
    print("2,000 items in 60 groups, 6 labels, ten corpora a line; deviations in points")
    every = []
    for sizes in GROUP_SIZES:
        for likeness in (3, 30):
            runs = [both_grouped(grouped_corpus(seed, sizes, likeness), seed) for seed in SEEDS]
            line(f"{sizes}, likeness {likeness}", runs)
            every += runs
    line("all", every)


def sets():
    from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

    print("Label sets, ten corpora a line; deviations in points")
    for items, labels in ((500, 6), (2000, 20), (5000, 100)):
        runs = []
        for seed in SEEDS:
            has = label_sets(seed, items, labels)
            frame = pd.DataFrame({"labels": [np.flatnonzero(row).tolist() for row in has]})
            ours = splitting.split(frame, folds=FOLDS, stratify="labels", seed=seed).part[0]
            peer = MultilabelStratifiedKFold(FOLDS, shuffle=True, random_state=seed)
            runs.append((quality(ours, has), quality(folds_of(peer, has, has), has)))
        line(f"{items:,} items, {labels} labels", runs)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # the peer's, about rare labels
    for job in (groups, sets):
        if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
            job()
