"""A short cut from a frame to judgements, for figures that never show an id."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corpusmith.core.judgements import Judgements

_FEW_VALUES = 10_000


def nameless(frame: pd.DataFrame, scale: str | None, labels: list[object] | None) -> Judgements:
    """The frame's judgements with numbers for ids, which saves sorting and keeping the names.

    That is most of the time α takes on a large frame. A frame with blanks, repeats or anything
    else that needs care goes the ordinary way.
    """
    return _plain(frame, scale, labels) or Judgements.from_frame(frame, scale=scale, labels=labels)


def _plain(
    frame: pd.DataFrame, scale: str | None, labels: list[object] | None
) -> Judgements | None:
    try:
        columns = [pd.factorize(frame[name])[0] for name in ("item", "annotator", "label")]
    except (KeyError, TypeError):
        return None
    item, annotator, cell = columns
    items, annotators, cells = (int(codes.max(initial=0)) + 1 for codes in columns)
    low, middle = cells.bit_length(), annotators.bit_length()
    if not len(frame) or min(codes.min() for codes in columns) < 0:
        return None
    if cells > _FEW_VALUES or items.bit_length() + middle + low > 62:
        return None
    key = item << middle
    key |= annotator
    key <<= low
    key |= cell
    key.sort()
    who = key >> low
    if (who[1:] == who[:-1]).any():
        return None
    # Codes count up in order of appearance, so the first rows usually hold every label.
    head = cell[:_FEW_VALUES]
    _, example = np.unique(head if head.max() == cells - 1 else cell, return_index=True)
    sample = frame[["label"]].iloc[example].assign(item=np.arange(cells), annotator=0)
    parsed = Judgements.from_frame(sample, scale=scale, labels=labels)
    if len(parsed) < cells:
        return None
    return replace(
        parsed,
        item=who >> middle,
        annotator=who & ((1 << middle) - 1),
        value=parsed.value[key & ((1 << low) - 1)],
        items=np.arange(items).astype(object),
        annotators=np.arange(annotators).astype(object),
    )
