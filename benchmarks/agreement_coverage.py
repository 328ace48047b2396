"""How often the 95% intervals of agreement hold the true value, in seeded simulations.

    python -m benchmarks.agreement_coverage [--trials 2000] [--others]

An annotator gives the item's own label with probability c, and otherwise draws from the labels'
shares, so α and κ are c². A trial whose figure is undefined counts as a miss.
"""

import argparse
from collections.abc import Callable
from itertools import product

import numpy as np

from corpusmith import Estimate, Layer, Span, agreement
from corpusmith.core.judgements import Judgements

TRUE = 0.64
SHARES = {"balanced": (0.5, 0.5), "90/10": (0.9, 0.1)}
TEXT = "word " * 60


def coded(layer: Layer, answers: np.ndarray, values: list, seen: np.ndarray) -> Judgements:
    item, annotator = np.nonzero(seen)
    names = (np.arange(size).astype(object) for size in seen.shape)
    return Judgements.from_codes(
        layer, (item, next(names)), (annotator, next(names)), (answers[seen], values)
    )


def labels(rng, items, shares, missing=0.0, annotators=3, scale="nominal", true=TRUE):
    shape = (items, annotators)
    own, any_other = (rng.choice(len(shares), size, p=shares) for size in ((items, 1), shape))
    answers = np.where(rng.random(shape) < true**0.5, own, any_other)
    names = [str(label) for label in range(len(shares))]
    return coded(
        Layer("label", "label", scale, names), answers, names, rng.random(shape) >= missing
    )


def numbers(rng, items):
    scores = 0.8 * rng.normal(size=(items, 1)) + 0.6 * rng.normal(size=(items, 3))
    codes = np.arange(scores.size).reshape(scores.shape)
    return coded(Layer("score", "number"), codes, scores.ravel().tolist(), codes >= 0)


def spans(rng, items):
    """Texts differ in how many spans they have, and in how hard they are."""
    answers = []
    for _ in range(items):
        words = rng.choice(np.arange(0, 56, 4), min(rng.poisson(4), 14), replace=False)
        lengths, care = rng.integers(1, 4, len(words)), rng.beta(8, 2)
        for _ in range(3):
            ends = words + lengths + (rng.random(len(words)) > care)
            found = rng.random(len(words)) < care
            bounds = zip(words[found].tolist(), ends[found].tolist(), strict=True)
            answers.append(tuple(sorted(Span(5 * a, 5 * b - 1, "X") for a, b in bounds)))
    codes = np.arange(3 * items).reshape(items, 3)
    return coded(Layer("spans", "span"), codes, answers, codes >= 0)


def coverage(trial: Callable[[np.random.Generator], Estimate], true, trials, seed) -> str:
    figures = [trial(np.random.default_rng([seed, number])) for number in range(trials)]
    limits = np.array([(figure.low, figure.high) for figure in figures], dtype=float)
    covered = ((limits[:, 0] <= true) & (true <= limits[:, 1])).mean()
    width, undefined = np.nanmean(np.diff(limits)), np.isnan(limits[:, 0]).sum()
    return f"{covered:8.1%}{width:8.3f}{undefined:10}"


def alpha_table(trials: int) -> bool:
    print(
        f"{'items':>6}{'labels':>10}{'missing':>9}{'covers':>8}{'width':>8}{'undefined':>10} target"
    )
    met = True
    for seed, (items, name, missing) in enumerate(product((30, 100, 1000), SHARES, (0.0, 0.2))):

        def trial(rng, design=(items, SHARES[name], missing)):
            return agreement.alpha(labels(rng, *design), seed=int(rng.integers(2**31)))

        line, least = coverage(trial, TRUE, trials, seed), 90 if items == 30 else 92
        within = least <= float(line.split("%")[0]) <= 98
        met &= within
        print(
            f"{items:6}{name:>10}{missing:9.0%}{line} {least}-98% {'met' if within else 'MISSED'}"
        )
    return met


def other_table(trials: int) -> None:
    five, skewed = (0.1, 0.15, 0.2, 0.25, 0.3), SHARES["90/10"]

    def first_pair(judgements):
        return next(agreement.by_pair(judgements).rows())["cohen"]

    def on_spans(name):
        return lambda rng, n: agreement.coefficient(
            spans(rng, n), name, texts=dict.fromkeys(range(n), TEXT)
        )

    cases = {
        "α, five labels": lambda r, n: agreement.alpha(labels(r, n, five)),
        "α, ordinal": lambda r, n: agreement.alpha(labels(r, n, five, scale="ordinal")),
        "α, interval": lambda r, n: agreement.alpha(numbers(r, n)),
        "Fleiss, 90/10": lambda r, n: agreement.fleiss(labels(r, n, skewed, 0.2)),
        "Cohen, 90/10": lambda r, n: agreement.cohen(labels(r, n, skewed, annotators=2)),
        "a pair, five labels": lambda r, n: first_pair(labels(r, n, five)),
        "a pair, 90/10": lambda r, n: first_pair(labels(r, n, skewed)),
        **{name: on_spans(name) for name in ("span_f1", "unitizing_alpha", "token_alpha")},
    }
    print(f"{'figure':22}{'items':>6}{'covers':>8}{'width':>8}{'undefined':>10}")
    for seed, (name, case) in enumerate(cases.items(), start=100):
        # The true value for spans has no formula, so it is that of a very large sample.
        true = case(np.random.default_rng(seed), 20_000).value if "_" in name else TRUE
        for items in (30, 100):
            line = coverage(lambda rng, case=case, n=items: case(rng, n), true, trials, seed)
            print(f"{name:22}{items:6}{line}")
    for items, paired in product((30, 100), (False, True)):
        rng, alarms = np.random.default_rng([items, paired]), 0
        for _ in range(trials):
            both = labels(rng, items * (2 - paired), five, annotators=3 * (1 + paired))
            first = both.annotator < 3 if paired else both.item < items
            alarms += agreement.change(both.select(first), both.select(~first)).significant
        design = "the same" if paired else "other"
        print(f"False changes between rounds, {items} items, {design} items: {alarms / trials:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--others", action="store_true", help="the other figures, in place of α")
    arguments = parser.parse_args()
    if arguments.others:
        other_table(arguments.trials)
    else:
        raise SystemExit(not alpha_table(arguments.trials))
