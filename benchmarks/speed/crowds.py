"""Simulated crowds, the same in every process."""

import numpy as np
import pandas as pd

LABELS = np.array(["positive", "negative", "neutral", "mixed", "other"], dtype=object)
SHARES = [0.35, 0.3, 0.15, 0.12, 0.08]


def names(prefix: str, count: int) -> np.ndarray:
    return np.array([f"{prefix}{number:07}" for number in range(count)], dtype=object)


def crowd(items: int, annotators: int, answers: int = 5) -> pd.DataFrame:
    """`answers` different annotators for each item, 55% to 90% careful, in no order of rows."""
    random = np.random.default_rng(0)
    item = np.repeat(np.arange(items), answers)
    steps = random.integers(1, annotators // answers, (items, answers)).cumsum(axis=1)
    annotator = ((random.integers(annotators, size=(items, 1)) + steps) % annotators).ravel()
    careful = random.random(len(item)) < random.uniform(0.55, 0.9, annotators)[annotator]
    truth = random.choice(len(LABELS), items, p=SHARES)
    label = np.where(careful, truth[item], random.integers(len(LABELS), size=len(item)))
    rows = random.permutation(len(item))
    return pd.DataFrame(
        {
            "item": names("item", items)[item[rows]],
            "annotator": names("worker", annotators)[annotator[rows]],
            "label": LABELS[label[rows]],
        }
    )


def million(millions: int = 1) -> pd.DataFrame:
    return crowd(200_000 * millions, 2_000)
