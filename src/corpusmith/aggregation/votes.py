"""Votes where an answer is a single label or number: the answer given most often wins."""

import numpy as np

from corpusmith.aggregation.task import Fit, Support, Task
from corpusmith.core.arrays import Bools, Floats, Ints, last_of_each

# Shares this close differ only by the order in which floats were added.
ROUNDING = 1e-9


def majority(task: Task) -> Fit:
    """The commonest answer, which need not have half of the votes. Confidence is its share."""
    support = vote_shares(task)
    winner, share, tied = leaders(task, support)
    judgements = task.judgements
    agrees = judgements.value == winner[judgements.item]
    return Fit(support.options[winner], share, tied, hit_rate(task, agrees, tied), support)


def vote_shares(task: Task) -> Support:
    """The share of each item's votes that each answer has."""
    judgements = task.judgements
    width = len(judgements.values)
    cells = judgements.item.astype(np.int64) * width + judgements.value
    cells, votes = np.unique(cells, return_counts=True)
    item, option = np.divmod(cells, width)
    return Support(item, option, votes / task.answered[item], judgements.values)


def leaders(task: Task, support: Support) -> tuple[Ints, Floats, Bools]:
    """Each item's best option, its share, and whether lots had to be drawn for it."""
    best = np.maximum.reduceat(support.share, support.starts)
    rows = np.flatnonzero(support.share >= best[support.item] - ROUNDING)
    item, option = support.item[rows], support.option[rows]
    tied = np.bincount(item, minlength=len(best)) > 1
    winner = np.empty(len(best), dtype=np.intp)
    winner[item] = option
    item, option = item[tied[item]], option[tied[item]]
    drawn = draw(item, task.lots(item, support.options[option]))
    winner[item[drawn]] = option[drawn]
    return winner, best, tied


def draw(item: Ints, lots: Floats) -> Ints:
    """The row with the highest lot for each distinct item."""
    order = np.argsort(lots)
    return order[last_of_each(item[order])]


def hit_rate(task: Task, credit: Bools | Floats, tied: Bools) -> Floats:
    """Each annotator's mean `credit` on items that were not tied; NaN if all theirs were."""
    judgements = task.judgements
    size = len(judgements.annotators)
    counts = ~tied[judgements.item]
    hits = np.bincount(judgements.annotator, credit * counts, size)
    seen = np.bincount(judgements.annotator, counts, size)
    rate: Floats = np.divide(hits, seen, out=np.full(size, np.nan), where=seen > 0)
    return rate
