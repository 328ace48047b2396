"""Splits: their parts, and which part each item is in. Rows are only ever added."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import func, select

from corpusmith.core.arrays import Ints
from corpusmith.core.errors import StateError, UsageError, listed, look_up
from corpusmith.store.schema.history import events
from corpusmith.store.schema.releases import split_items, split_parts, splits
from corpusmith.store.transaction import Each, Transaction

_NO_PART = -1


@dataclass(frozen=True)
class StoredSplit:
    """The first `folds` of `parts` are folds. `numbers` are the parts' own, in that order."""

    id: int
    name: str
    settings: Mapping[str, Any]
    created: str
    parts: tuple[str, ...]
    folds: int
    numbers: tuple[int, ...]


def read_splits(tx: Transaction) -> dict[str, StoredSplit]:
    found = {}
    for row in tx.rows(select(splits, events.c.at).join(events).order_by(splits.c.id)):
        parts = tx.rows(select(split_parts).filter_by(split_id=row.id))
        parts = sorted(parts, key=lambda part: (not part.fold, part.number))
        found[row.name] = StoredSplit(
            row.id,
            row.name,
            row.settings,
            row.at,
            tuple(part.name for part in parts),
            sum(part.fold for part in parts),
            tuple(part.number for part in parts),
        )
    return found


def pick_split(tx: Transaction, name: str | None) -> StoredSplit:
    """The split of that name, or the only one."""
    known = read_splits(tx)
    if not known:
        raise StateError("There is no split yet. Make one with `corpusmith split create`.")
    if name is None and len(known) > 1:
        raise UsageError(f"Say which split: {listed(known)}.")
    return look_up(known, next(iter(known)) if name is None else name, "split")


def add_split(tx: Transaction, name: str, settings: Mapping[str, Any]) -> int:
    return tx.add(splits, name=name, settings=settings)


def add_placements(
    tx: Transaction, split_id: int, parts: Sequence[str], folds: int, item_ids: Ints, part: Ints
) -> None:
    """Put these items in `parts[part[repeat, item]]`, or in none for -1, adding any new part."""
    query = select(split_parts.c.name, split_parts.c.number).filter_by(split_id=split_id)
    numbers = dict(tx.rows(query))
    new = [(name, index < folds) for index, name in enumerate(parts) if name not in numbers]
    numbers |= {name: number for number, (name, _) in enumerate(new, len(numbers))}
    tx.insert(
        split_parts,
        split_id=Each(split_id),
        number=[numbers[name] for name, _ in new],
        name=[name for name, _ in new],
        fold=[fold for _, fold in new],
    )
    stored = np.array([*(numbers[name] for name in parts), None], dtype=object)
    order = np.argsort(item_ids)
    for repeat, row in enumerate(part, 1):
        tx.insert(
            split_items,
            split_id=Each(split_id),
            repeat=Each(repeat),
            item_id=item_ids[order],
            part=stored[row[order]],
        )


def read_placements(tx: Transaction, split: StoredSplit) -> tuple[Ints, Ints]:
    """The ids of the split's items, and repeats × items of positions in `split.parts`, or -1."""
    column = split_items.c
    query = select(column.item_id, func.coalesce(column.part, _NO_PART))
    query = query.where(column.split_id == split.id).order_by(column.repeat, column.item_id)
    item, number = tx.columns(query)
    ids = np.unique(item)
    position = np.append(np.argsort(split.numbers), _NO_PART)
    return ids, position[number].reshape(-1, len(ids))


def part_sizes(tx: Transaction, split: StoredSplit) -> tuple[dict[str, int], int]:
    """How many items each part has in the first repeat, and how many repeats there are."""
    column = split_items.c
    query = select(column.part, func.count()).filter_by(split_id=split.id, repeat=1)
    counts = dict(tx.rows(query.group_by(column.part)))
    sizes = {name: counts.get(n, 0) for name, n in zip(split.parts, split.numbers, strict=True)}
    return sizes, tx.scalar(select(func.max(column.repeat)).filter_by(split_id=split.id))
