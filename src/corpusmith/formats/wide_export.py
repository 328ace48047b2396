"""Annotations as a wide table, with a column for each annotator."""

from typing import Any

import numpy as np

from corpusmith.core.errors import DataError, UsageError, quoted
from corpusmith.formats.export import Export
from corpusmith.formats.roles import TEXT_FIELDS
from corpusmith.formats.writer import Columns


def wide_columns(export: Export) -> Columns:
    """A blank is an item not seen, so an empty set is written `[]`."""
    if export.role != "annotations" or export.layers[-1].answers.has_offsets:
        raise UsageError("A wide table holds annotations that are labels, label sets or numbers.")
    kind, items = export.layers[0].answers, export.items
    order = np.array(sorted(range(len(items)), key=items.names.__getitem__), dtype=np.intp)
    columns: dict[str, Any] = {"item": items.names[order]}
    columns |= {name: texts[order] for name, texts in items.texts.items()}
    if items.texts and list(items.texts) != ["text"]:
        columns[TEXT_FIELDS] = [tuple(items.texts)] * len(items)
    people = sorted(set(export.columns["annotator"]))
    if clash := [name for name in people if name in columns]:
        raise DataError(f"The annotator {quoted(clash[0])} has a column's name. Use a long table.")
    columns |= {name: [None] * len(items) for name in people}
    rows = np.argsort(order)[export.item].tolist()
    for row, who, answer in zip(rows, export.columns["annotator"], export.answers[0], strict=True):
        columns[who][row] = (answer or "[]") if kind.name == "multilabel" else kind.to_json(answer)
    return columns
