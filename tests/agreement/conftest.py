import numpy as np
import pandas as pd
import pytest


def long_frame(ratings):
    """From items × annotators, with None for an answer not given."""
    rows = [
        (f"i{item}", f"a{annotator}", answer)
        for item, answers in enumerate(ratings)
        for annotator, answer in enumerate(answers)
        if answer is not None
    ]
    return pd.DataFrame(rows, columns=["item", "annotator", "label"])


@pytest.fixture(scope="session")
def rated():
    return long_frame


@pytest.fixture(scope="session")
def typed():
    """A frame from one line of answers per annotator; `.` is not seen."""

    def frame(*lines):
        answers = [[None if word == "." else word for word in line.split()] for line in lines]
        return long_frame(zip(*answers, strict=True))

    return frame


@pytest.fixture(scope="session")
def simulated():
    """Items × annotators of answers from 1 up: the item's own with some chance, else any."""

    def ratings(seed, items=40, annotators=4, labels=4, missing=0.0, copying=0.7):
        rng = np.random.default_rng(seed)
        shares = rng.dirichlet(np.full(labels, 3.0))
        own = rng.choice(labels, (items, 1), p=shares)
        shape = (items, annotators)
        answers = np.where(rng.random(shape) < copying, own, rng.choice(labels, shape, p=shares))
        return np.where(rng.random(shape) < missing, None, answers + 1)

    return ratings


@pytest.fixture(scope="session")
def marked():
    """Items × annotators of spans on 60 characters: noisy copies of an item's own, or None."""

    def ratings(seed, items=12, annotators=3, missing=0.0):
        rng = np.random.default_rng(seed)

        def span():
            start = int(rng.integers(50))
            return (start, start + int(rng.integers(1, 11)), str(rng.choice(["A", "B"])))

        def answer(own):
            kept = [(s, min(e + int(rng.integers(4) == 0), 60), label) for s, e, label in own]
            return [mark if rng.random() < 0.7 else span() for mark in kept if rng.random() < 0.9]

        owns = [[span() for _ in range(rng.integers(4))] for _ in range(items)]
        return [
            [None if rng.random() < missing else answer(own) for _ in range(annotators)]
            for own in owns
        ]

    return ratings
