"""Tables in JSON: an object on each line, or one list of objects."""

import io
import json
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from corpusmith.core import progress
from corpusmith.core.errors import DataError, quoted
from corpusmith.formats.source import Source
from corpusmith.formats.table import Column, ColumnBuilder, Table

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def json_records(source: Source) -> Iterator[tuple[str, int, dict[str, Any]]]:
    """Each object of a JSON or JSONL file, with its origin and number. Bad ones are findings."""
    if _is_one_document(source):
        origin, document = f"{source.name}, record", source.json
        if isinstance(document, dict):
            lists = [value for value in document.values() if isinstance(value, list)]
            wraps = len(lists) == 1 and "item" not in document and "text" not in document
            document = lists[0] if wraps else [document]
        suspect = bool(_SURROGATE.search(source.text))
        for number, record in enumerate(document, start=1):
            if cause := _fault(record, suspect):
                source.findings.bad(origin, number, cause)
            else:
                yield origin, number, record
        return
    origin = f"{source.name}, line"
    lines = io.TextIOWrapper(io.BytesIO(source.data), source.encoding)
    for number, line in enumerate(lines, start=1):
        if not (line := line.strip().lstrip("\ufeff")) or line.startswith("```"):
            continue
        try:
            record = json.loads(line)
            cause = _fault(record, bool(_SURROGATE.search(line)))
        except (ValueError, RecursionError) as error:
            detail = getattr(error, "msg", "too deep or too large")
            cause = f"This is not valid JSON ({detail}). Each line must hold one whole object."
        if cause:
            source.findings.bad(origin, number, cause)
        else:
            yield origin, number, record


def read_json_table(source: Source) -> Table:
    builders: dict[str, ColumnBuilder] = {}
    numbers: list[int] = []
    records, origin = json_records(source), source.name
    with progress.task(f"Reading {source.path.name}"):
        while stretch := list(islice(records, 2_000)):
            origin = stretch[0][0]
            for name in dict.fromkeys(name for _, _, record in stretch for name in record):
                if name not in builders:
                    builders[name] = ColumnBuilder()
                    builders[name].extend([None] * len(numbers))
            for name, builder in builders.items():
                builder.extend([record.get(name) for _, _, record in stretch])
            numbers += [number for _, number, _ in stretch]
    if not numbers:
        source.findings.check()
        raise DataError(f"{source.name} is empty. It needs a JSON object for each record.")
    columns = {name: builder.finish().map(_finite) for name, builder in builders.items()}
    return Table(source.name, columns, Column.constant(origin, len(numbers)), np.array(numbers))


def _is_one_document(source: Source) -> bool:
    start = source.head.lstrip()
    first = re.split(r"[\r\n]", start, maxsplit=1)[0].strip()
    if start.startswith("["):
        return True
    return first == "{" or (source.suffix == "json" and first == start.rstrip() != "")


def _fault(record: object, suspect: bool) -> str | None:
    if not isinstance(record, dict):
        return f'{quoted(json.dumps(record))} is not an object like {{"item": ...}}.'
    try:
        if suspect:
            json.dumps(record, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return "A text holds half of a surrogate pair, so it was cut inside a character. Mend it."
    return None


def _finite(cell: Any) -> Any:
    """Python writes NaN for a missing value, though JSON has no such thing."""
    return None if isinstance(cell, float) and math.isnan(cell) else cell
