"""Opaque ids and pseudonyms.

They come from the system's source of secrets and never from a seed or a hash, so knowing the real
ids and this code gives no way to them.
"""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from corpusmith.core.errors import StateError, counted, quoted
from corpusmith.formats.cell_text import cell_text
from corpusmith.formats.release import Part, Release

_LETTERS = bytes(b"bcdfghjkmnpqrstv"[byte % 16] for byte in range(256))
"""No digits, which spreadsheets make numbers of, and no vowels, which would spell words."""


def aliases(
    names: Sequence[str], prefix: str, letters: int, taken: Iterable[str]
) -> dict[str, str]:
    """A random name for each of `names`: all different, and none of them `taken`."""
    fresh: dict[str, None] = {}
    avoided = set(taken)
    while len(fresh) < len(names):
        alias = prefix + secrets.token_bytes(letters).translate(_LETTERS).decode()
        if alias not in avoided:
            fresh[alias] = None
    return dict(zip(names, fresh, strict=True))


def blinded(part: Part, opaque: dict[str, str], *, keep_ids: bool) -> Part:
    """The part in the order of its `opaque` ids, which is a shuffle, and under them."""
    order = pd.Index(sorted(part.items, key=opaque.__getitem__), dtype=object, name="item")
    public = [item if keep_ids else opaque[item] for item in order]
    return replace(part, public_ids=pd.Series(public, order, dtype=object), blind=True)


def exposure(new: Release, blind: Sequence[str], earlier: Release) -> list[str]:
    """Point out truth that one of two releases withholds, and the other gives."""
    if not new.layers.keys() & earlier.layers.keys():
        return []
    hidden = {item: p.name in blind for p in new.parts.values() for item in p.items.tolist()}
    states = Counter(
        (part.blind, hidden.get(item)) for part in earlier.parts.values() for item in part.items
    )
    name, notes = quoted(earlier.name), []
    if known := states[False, True]:
        notes.append(
            f"Release {name} gives the truth of {counted(known, 'item')} that this one withholds. "
            "That is no secret from anyone who has it."
        )
    if told := states[True, False]:
        notes.append(
            f"This gives the truth of {counted(told, 'item')} that release {name} withholds. "
            "Do not publish it while that one is in use."
        )
    return notes


def check_blind(part: Part, fields: Sequence[str], *, keep_ids: bool) -> list[str]:
    """Refuse a blind part that nobody could work on; point out fields that give it away."""
    if not (keep_ids or fields or part.texts.notna().any(axis=None)):
        raise StateError(
            f"The items of {quoted(part.name)} have no texts, so under opaque ids nothing would "
            "be left of them. Import the texts, publish a --field, or use --keep-ids."
        )
    notes = []
    for field in fields:
        for layer, truth in part.truth.items():
            values = part.fields[field].reindex(truth.index).map(cell_text)
            pairs = set(zip(values, truth, strict=True))
            if truth.nunique() > 1 and len(pairs) == values.nunique() <= len(truth) / 2:
                notes.append(
                    f"The field {quoted(field)} gives away the truth of {quoted(layer)} in the "
                    f"blind part {quoted(part.name)}: each of its values has one answer. Make a "
                    "release without it before you publish."
                )
    return notes
