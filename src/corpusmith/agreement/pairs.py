"""Agreement between each two annotators, on the items that both answered."""

from typing import Unpack

import numpy as np

from corpusmith.agreement.breakdown import Breakdown, array_columns
from corpusmith.agreement.distances import Distance
from corpusmith.agreement.linearised import Estimates, estimates, ratios, wilson, with_limits
from corpusmith.agreement.marks import Meetings
from corpusmith.agreement.patterns import pseudo_pairs
from corpusmith.agreement.registry import MEASURES, default_measures
from corpusmith.agreement.study import Data, Options, Study
from corpusmith.agreement.tally import Tally, divided
from corpusmith.core.arrays import Floats, Ints
from corpusmith.core.judgements import Judgements


def by_pair(data: Data, **options: Unpack[Options]) -> Breakdown:
    """Cohen's κ and percent for every pair that shares an item; for spans and relations, F1.

    Numbers are weighted quadratically, which makes κ Lin's concordance, and sets by their distance.
    """
    study = Study.of(data, **options)
    return _marked(study) if study.layer.answers.has_offsets else _coded(study)


def _coded(study: Study) -> Breakdown:
    names, distance = study.judgements.annotators, study.weighting
    keys, pair, first, second, count = _tables(study.paired, names)
    pairs = len(keys)
    ratio, _ = kappa_ratios(distance, pair, first, second, count, pairs)
    one, other, prior = pseudo_pairs(study.pool if pairs else np.ones(2), 2)
    # With a single known value there is no second one to imagine, and κ is undefined anyway.
    one, other = (np.tile(value % max(distance.size, 1), pairs) for value in (one, other))
    padded = kappa_ratios(
        distance,
        np.append(pair, np.repeat(np.arange(pairs), len(prior))),
        np.append(first, one),
        np.append(second, other),
        np.append(count, np.tile(prior, pairs)),
        pairs,
    )
    shared = np.bincount(pair, count, pairs).astype(float)
    equal = np.bincount(pair, count * (first == second), pairs) / shared
    columns = {
        "a": names[keys // len(names)],
        "b": names[keys % len(names)],
        "items": shared.astype(np.int64),
        **array_columns(
            "cohen",
            with_limits(ratio, padded, 2.0, study.confidence),
            "both gave one and the same answer throughout",
        ),
        **array_columns("percent", Estimates(equal, *wilson(equal, shared, study.confidence)), ""),
    }
    titles = {name: MEASURES[name].title_for(study) for name in ("cohen", "percent")}
    return Breakdown.of("pair", columns, titles)


def _tables(judgements: Judgements, names: np.ndarray) -> tuple[Ints, Ints, Ints, Ints, Floats]:
    """The pairs' keys, and the cells of all their tables: pair, two values, count."""
    from scipy.sparse import csr_array

    places = {name: place for place, name in enumerate(names)}
    place = np.array([places[name] for name in judgements.annotators], dtype=np.intp)
    size = max(len(judgements.values), 1)
    said, column = np.unique(
        place[judgements.annotator] * size + judgements.value, return_inverse=True
    )
    shape = (len(judgements.items), len(said))
    given = csr_array((np.ones(len(column)), (judgements.item, column)), shape=shape)
    together = (given.T @ given).tocoo()
    upper = together.row < together.col
    left, right = said[together.row[upper]], said[together.col[upper]]
    keys, pair = np.unique(left // size * len(names) + right // size, return_inverse=True)
    return keys, pair, left % size, right % size, together.data[upper]


def kappa_ratios(
    distance: Distance, pair: Ints, first: Ints, second: Ints, count: Floats, pairs: int
) -> tuple[Floats, Floats]:
    """1 - κ for each table, and its variance (Fleiss, Cohen & Everitt 1969)."""
    rows, columns = (Tally.of(pair, side, pairs, distance.size, count) for side in (first, second))
    shared = rows.sizes[pair]
    to_second = divided(distance.towards(columns, pair, first), shared)
    to_first = divided(distance.flipped().towards(rows, pair, second), shared)
    chance = np.bincount(pair, count * to_second, pairs)[pair] / shared
    observed = distance.between(first, second)
    return ratios(pair, count, observed, to_first + to_second - chance, pairs)


def _marked(study: Study) -> Breakdown:
    meetings, names = Meetings.of(study), study.judgements.annotators
    (pair, first, second), entry = meetings.pairs, default_measures(study)[0]
    once = np.ones(len(pair))
    figures = estimates(pair, once, meetings.unequal, meetings.marks, len(first), study.confidence)
    columns = {
        "a": names[first],
        "b": names[second],
        "items": np.bincount(pair),
        **array_columns(entry.name, figures, "neither marked anything"),
    }
    return Breakdown.of("pair", columns, {entry.name: entry.title_for(study)})
