"""How long the page takes to move to the next item, with 2,000 items and with 200,000.

Run `python -m benchmarks.serve`. The corpora are simulated. Both are served at once and visited
in turn, so that whatever else the machine does falls on both alike. Times are the server's.
"""

import html
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from corpusmith import Corpus
from corpusmith.web.app import create_app

SIZES = (2_000, 200_000)
STEPS = 50
LABELS = np.array(["negative", "neutral", "mixed", "positive"])
ANNOTATORS = 50
TARGET = 2


def simulated(folder, items):
    """Three answers to each item, each right seven times in ten and otherwise a guess."""
    rng = np.random.default_rng(0)
    item = np.repeat(np.arange(items), 3)
    right = rng.integers(len(LABELS), size=items)[item]
    guess = rng.integers(len(LABELS), size=len(item))
    annotator = (
        rng.integers(ANNOTATORS, size=items)[item] + np.tile([0, 1, 2], items)
    ) % ANNOTATORS
    table = {
        "item": [f"i{number}" for number in item],
        "text": [f"The text of item {number}." for number in item],
        "annotator": [f"sim{number}" for number in annotator],
        "label": LABELS[np.where(rng.random(len(item)) < 0.7, right, guess)],
    }
    pd.DataFrame(table).to_csv(folder / f"{items}.csv", index=False)
    corpus = Corpus.create(folder / f"{items}.db")
    corpus.imports.annotations(folder / f"{items}.csv")
    corpus.truth.adjudicate(method="majority")
    return corpus


def decide(client, page):
    address = html.unescape(re.search(r'action="(/decide[^"]*)"', page.text)[1])
    fields = dict(re.findall(r'name="(token|version)" value="([^"]*)"', page.text))
    return client.post(address, data=fields | {"choice": "mixed"}, follow_redirects=True)


def skip(client, page):
    return client.get(f"/?after={page.request.args['id']}", follow_redirects=True)


def timed(move, client, page):
    start = np.array([time.process_time(), time.perf_counter()])
    following = move(client, page)
    seconds = np.array([time.process_time(), time.perf_counter()]) - start
    assert following.status_code == 200
    assert page is None or following.request.args["id"] != page.request.args["id"]
    return following, seconds


def first(client, page):
    return client.get("/", follow_redirects=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        corpora = [simulated(Path(folder), items) for items in SIZES]
        clients = [create_app(corpus, "benchmark").test_client() for corpus in corpora]
        pages = [None] * len(SIZES)
        print(f"{'median ms':31}{SIZES[0]:>9,}{SIZES[1]:>9,}{'ratio':>8}")
        for name, move, steps in (
            ("first page, once", first, 1),
            ("decide and show the next", decide, STEPS),
            ("skip and show the next", skip, STEPS),
        ):
            seconds = [[] for _ in SIZES]
            for _ in range(steps):
                for side, client in enumerate(clients):
                    pages[side], taken = timed(move, client, pages[side])
                    seconds[side].append(taken)
            medians = 1000 * np.median(seconds, axis=1)
            for clock, (small, large) in zip(("CPU", "wall"), medians.T, strict=True):
                verdict = "" if move is first else "met" if large <= TARGET * small else "missed"
                print(f"{name:26}{clock:5}{small:9.1f}{large:9.1f}{large / small:8.2f}  {verdict}")
        for corpus in corpora:
            corpus.close()


if __name__ == "__main__":
    main()
