"""Small crowds, spelled out or simulated, for the tests of adjudication."""

import numpy as np
import pandas as pd


def frame(**items):
    """Each keyword is an item, with one character per annotator; `.` is not seen."""
    rows = [
        (item, f"a{place}", label)
        for item, labels in items.items()
        for place, label in enumerate(labels)
        if label != "."
    ]
    return pd.DataFrame(rows, columns=["item", "annotator", "label"])


def answers(**items):
    """The same, as a CSV file's text."""
    return frame(**items).to_csv(index=False)


def simulated(accuracies, items=300, labels="xyz", per_item=None, seed=0):
    """The answers of annotators who are each right so often, and the truth behind them."""
    random = np.random.default_rng(seed)
    names, accuracies = np.array(list(labels)), np.array(accuracies)
    truth = random.integers(len(names), size=items)
    annotator = random.random((items, len(accuracies))).argsort(axis=1)[:, :per_item]
    item = np.repeat(np.arange(items), annotator.shape[1])
    annotator = annotator.ravel()
    slip = random.integers(1, len(names), size=len(item))
    said = (truth[item] + slip * (random.random(len(item)) > accuracies[annotator])) % len(names)
    ids = np.array([f"i{n:04}" for n in range(items)])
    rows = {"item": ids[item], "annotator": [f"a{n}" for n in annotator], "label": names[said]}
    return pd.DataFrame(rows), pd.Series(names[truth], ids)
