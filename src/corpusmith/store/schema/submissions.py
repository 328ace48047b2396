"""Systems' predictions for a part of a release."""

from sqlalchemy import Column, Table, Text

from corpusmith.store.schema.columns import Json, event, identity, metadata, refers, required

submissions = Table(
    "submissions",
    metadata,
    identity(),
    refers("release_id", "releases"),
    required("part"),
    required("name"),
    Column("team", Text),
    required("file"),
    required("sha256"),
    required("layers", Json),
    required("predictions", Json),  # by layer: {"items", "answers", "probabilities", ...}
    event(),
)

submission_withdrawals = Table(
    "submission_withdrawals", metadata, refers("submission_id", "submissions", key=True), event()
)
