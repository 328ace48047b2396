"""Gathering a layer's answers, checks and times for screening."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from corpusmith.core.arrays import Bools, Floats
from corpusmith.core.errors import StateError, counted, listed, quoted
from corpusmith.corpus.check_results import CheckResults, check_results
from corpusmith.screening import Screened, habits
from corpusmith.screening.evidence import Graded
from corpusmith.screening.verdicts import judge
from corpusmith.store.assignments import read_reviews
from corpusmith.store.counting import Counted, Fate, Selection, Weighed, read_counted
from corpusmith.store.transaction import Transaction
from corpusmith.store.workers import answer_times, assignment_seconds


def screen_workers(
    tx: Transaction,
    layer: str | None,
    rounds: Sequence[str] | None,
    *,
    confidence: float,
    seed: int,
) -> Screened:
    """Workers answer for their rejected and excluded work too, but nobody is compared with it."""
    selection = Selection(rounds, excluded=True, rejected=True, as_closed=False)
    found = read_counted(tx, layer, selection)
    weighed, roster = found.weighed, found.weighed.roster
    results = check_results(tx, weighed.layer.name)
    rows = results.counts & np.isin(results.rows.round, weighed.round_ids)
    if not len(found.judgements) and not rows.any():
        hint = " A pilot is screened only when --round names it." * (
            Fate.OTHER_ROUND in found.left_out and not rounds
        )
        raise StateError(f"Layer {quoted(weighed.layer.name)} has no answers to screen.{hint}")
    names = roster.each("name")
    graded = Graded(
        results.checks,
        results.check[rows],
        names[results.rows.annotator[rows]],
        results.passed[rows],
    )
    seconds = _seconds(tx, weighed)
    screened = judge(
        found.judgements,
        graded,
        seconds={names[id]: seconds[id] for id in np.flatnonzero(seconds > 0)},
        heard=_heard(tx, found),
        confidence=confidence,
        seed=seed,
    )
    notes = [*_set_aside(results), *screened.notes]
    if len(found.rounds) > 1:
        notes.append(f"This mixes the rounds {listed(found.rounds)}. --round chooses among them.")
    if Fate.OTHER_ROUND in found.left_out and not rounds:
        notes.append("Pilots are left out unless --round names them.")
    return replace(screened, notes=tuple(notes))


def _seconds(tx: Transaction, weighed: Weighed) -> Floats:
    """By annotator id, the median time per answer. An assignment's is shared among its answers."""
    rows, asked = weighed.rows, weighed.round_ids
    standing = weighed.fate != Fate.REPLACED
    whole = assignment_seconds(tx)
    sizes = np.bincount(rows.assignment[standing], minlength=len(whole))
    timed = standing & np.isin(rows.round, asked) & (whole > 0)[rows.assignment]
    annotator, round, own = answer_times(tx, weighed.scheme.layer_ids[weighed.layer.name])
    wanted = np.isin(round, asked)
    return habits.medians(
        np.concatenate([rows.annotator[timed], weighed.roster.merged(annotator[wanted])]),
        np.concatenate([(whole / np.maximum(sizes, 1))[rows.assignment[timed]], own[wanted]]),
        len(weighed.roster.by_id) + 1,
    )


def _heard(tx: Transaction, found: Counted) -> Bools:
    """Which of the judgements are neither rejected nor by an excluded worker."""
    judgements, roster = found.judgements, found.weighed.roster
    people = [roster.by_name[name] for name in judgements.annotators]
    heard = ~np.array([person.excluded for person in people], dtype=bool)[judgements.annotator]
    if rejected := [id for id, review in read_reviews(tx).items() if review.status == "rejected"]:
        rows, width = found.weighed.rows, len(roster.by_id) + 1
        own = (found.weighed.fate == Fate.COUNTS) & np.isin(rows.assignment, rejected)
        ids = np.array([person.id for person in people], dtype=np.int64)
        pairs = found.item_ids[judgements.item] * width + ids[judgements.annotator]
        heard &= ~np.isin(pairs, rows.item[own].astype(np.int64) * width + rows.annotator[own])
    return heard


def _set_aside(results: CheckResults) -> list[str]:
    states = Counter(results.states)
    aside = [
        counted(states[state], f"{state} check") for state in ("bad", "stale") if states[state]
    ]
    note = f"Held against nobody: {' and '.join(aside)}. See `corpusmith checks list`."
    return [note] * bool(aside)
