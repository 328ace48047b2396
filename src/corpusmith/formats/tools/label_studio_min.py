"""JSON-MIN, in which a task's data and its answers share one row, brought to the full form."""

from collections.abc import Iterator, Sequence
from typing import Any

from corpusmith.core.errors import listed
from corpusmith.formats.roles import TEXT_FIELDS
from corpusmith.formats.tools.documents import Harvest, Place
from corpusmith.formats.tools.records import Record

_OWN = {
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    *("agreement", "history", "was_cancelled"),
}
_VALUE_TYPES = ("labels", "choices", "taxonomy", "rating", "number")
_LONGEST_CHOICE = 80


def is_min_row(row: Record) -> bool:
    stamped = "lead_time" in row or ("created_at" in row and "updated_at" in row)
    return stamped and "annotation_id" in row and "annotator" in row


def min_tasks(
    rows: Sequence[tuple[Place, Record]], harvest: Harvest
) -> Iterator[tuple[Place, Record]]:
    records = [row for _, row in rows]
    answers = _answer_keys(records, harvest)
    typed = {
        key
        for row in records
        for key in answers
        if isinstance(value := row.get(key), str)
        and (len(value) > _LONGEST_CHOICE or "\n" in value)
    } - set(harvest.options.named("label"))
    if harvest.role != "items":
        harvest.note("JSON-MIN has no relations. If there were any, export the full JSON.")
    for place, row in rows:
        results = [
            result
            for key in answers
            if row.get(key) not in (None, "")
            for result in _results(key, row[key], typed=key in typed)
        ]
        annotation = {**row, "completed_by": row.get("annotator"), "result": results}
        yield place, {
            "id": row.get("id"),
            "data": {k: v for k, v in row.items() if k not in _OWN and k not in answers},
            "annotations": [] if row.get("annotation_id") in (None, "") else [annotation],
        }  # fmt: skip


def _is_result(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and any(
        key in _VALUE_TYPES or key.endswith("labels") for key in first
    )


def _answer_keys(rows: Sequence[Record], harvest: Harvest) -> list[str]:
    """Some answers show by their shape. A single choice is a bare string, as metadata is, but it
    comes after the id and the text, and tasks that nobody answered lack it."""
    shaped = [key for row in rows for key, value in row.items() if _is_result(value)]
    if given := harvest.options.named("label"):
        return list(dict.fromkeys([*given, *shaped]))
    data = {*_OWN, "item", TEXT_FIELDS, *harvest.options.texts, *harvest.options.fields}
    data |= {k for row in rows if row.get("annotation_id") in (None, "") for k in row if row[k]}
    late: dict[str, None] = {}
    for row in rows:
        keys = [key for key in row if key in ("id", "text", "item") or key not in _OWN]
        strings = [key for key in keys if isinstance(row[key], str) and key != "id"]
        texts = ["text"] if "text" in row else strings[:1]
        start = max((keys.index(key) for key in ("id", *texts, *data) if key in keys), default=0)
        late |= dict.fromkeys(key for key in keys[start + 1 :] if key not in data)
    if (guessed := [key for key in late if key not in shaped]) and harvest.role != "items":
        harvest.note(
            f"JSON-MIN does not tell answers from metadata. Took {listed(guessed)} as answers; "
            "--column label=NAME names them."
        )
    return list(dict.fromkeys([*shaped, *late]))


def _results(key: str, cell: object, *, typed: bool) -> Iterator[dict[str, Any]]:
    for value in cell if isinstance(cell, list) else [cell]:
        if isinstance(value, dict):
            type = next((name for name in _VALUE_TYPES if name in value), next(iter(value), ""))
        elif typed or isinstance(cell, list):
            type, value = "textarea", {}
        else:
            type, value = "choices", {"choices": [value]}
        yield {"from_name": key, "type": "textarea" if type == "text" else type, "value": value}
