"""Submissions. One that is withdrawn stays, with a row that says who withdrew it and why."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from corpusmith.store.history import read_events
from corpusmith.store.schema.releases import releases
from corpusmith.store.schema.submissions import submission_withdrawals, submissions
from corpusmith.store.transaction import Transaction


@dataclass(frozen=True)
class Submission:
    """`submitted` and `withdrawn` are times; `reason` is why it was withdrawn."""

    id: int
    release: str
    part: str
    layers: tuple[str, ...]
    name: str
    team: str | None
    file: str
    sha256: str
    submitted: str
    withdrawn: str | None = None
    reason: str | None = None


def add_submission(
    tx: Transaction, release_id: int, predictions: Mapping[str, Any], **fields: str | None
) -> int:
    """`predictions` are by layer; `fields` are part, name, team, file and sha256."""
    own = {"release_id": release_id, "layers": list(predictions), "predictions": predictions}
    return tx.add(submissions, **own, **fields)


def withdraw_submission(tx: Transaction, submission_id: int) -> None:
    tx.add(submission_withdrawals, submission_id=submission_id)


def read_submissions(tx: Transaction) -> list[Submission]:
    """All of them, oldest first, without their predictions."""
    columns = [column for column in submissions.c if column.name != "predictions"]
    undo = submission_withdrawals.c.event_id.label("undo")
    joined = submissions.join(releases, releases.c.id == submissions.c.release_id).outerjoin(
        submission_withdrawals, submission_withdrawals.c.submission_id == submissions.c.id
    )
    query = select(*columns, releases.c.name.label("release"), undo).select_from(joined)
    rows = tx.rows(query.order_by(submissions.c.id))
    events = read_events(tx, [id for row in rows for id in (row.event_id, row.undo) if id])
    return [
        Submission(
            row.id,
            row.release,
            row.part,
            tuple(row.layers),
            row.name,
            row.team,
            row.file,
            row.sha256,
            events[row.event_id].at,
            events[row.undo].at if row.undo else None,
            events[row.undo].reason if row.undo else None,
        )
        for row in rows
    ]


def read_predictions(tx: Transaction, ids: Iterable[int]) -> dict[int, Any]:
    query = select(submissions.c.id, submissions.c.predictions)
    return {row.id: row.predictions for row in tx.rows_in(query, submissions.c.id, ids)}
