"""Who did what, when and why."""

from sqlalchemy import Column, Table, Text

from corpusmith.store.schema.columns import Json, event, identity, metadata, refers, required

# One row for each command that changed something. `at` is ISO 8601, in UTC.
events = Table(
    "events",
    metadata,
    identity(),
    required("action"),
    required("actor"),
    required("at"),
    Column("reason", Text),
)

imports = Table(
    "imports",
    metadata,
    identity(),
    required("role"),  # items, annotations, checks or truth
    required("files", Json),  # [{"name", "sha256"}]
    required("summary", Json),
    event(),
)

import_undos = Table("import_undos", metadata, refers("import_id", "imports", key=True), event())
