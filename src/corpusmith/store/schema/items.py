"""Items, with their named texts and metadata fields."""

from sqlalchemy import Boolean, Index, Table, UniqueConstraint

from corpusmith.store.schema.columns import identity, metadata, refers, required

items = Table(
    "items",
    metadata,
    identity(),
    required("name"),  # the user's id
    required("present", Boolean),  # false once every import that named it is undone
    refers("import_id", "imports"),
    UniqueConstraint("name"),
)

item_columns = Table(
    "item_columns",
    metadata,
    identity(),
    required("name"),
    required("role"),  # text or field
    UniqueConstraint("name", "role"),
)

# The last value not withdrawn stands. A text is kept as it is, a field as JSON.
item_values = Table(
    "item_values",
    metadata,
    identity(),
    refers("column_id", "item_columns"),
    refers("item_id", "items"),
    required("value"),
    refers("import_id", "imports"),
    refers("withdrawn_event_id", "events", optional=True),
    Index(None, "column_id", "item_id"),
)
