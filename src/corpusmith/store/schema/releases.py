"""Splits, and the releases that freeze them."""

from sqlalchemy import Boolean, Column, Integer, LargeBinary, Table, Text, UniqueConstraint

from corpusmith.store.schema.columns import Json, event, identity, metadata, refers, required

splits = Table(
    "splits",
    metadata,
    identity(),
    required("name"),
    required("settings", Json),
    event(),
    UniqueConstraint("name"),
)

split_parts = Table(
    "split_parts",
    metadata,
    refers("split_id", "splits", key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    required("name"),
    required("fold", Boolean),
)

# `part` is a number of split_parts, or NULL for an item that was considered and is in none.
split_items = Table(
    "split_items",
    metadata,
    refers("split_id", "splits", key=True),
    Column("repeat", Integer, primary_key=True, autoincrement=False),
    refers("item_id", "items", key=True),
    Column("part", Integer),
    event(),
)

releases = Table(
    "releases",
    metadata,
    identity(),
    required("name"),
    refers("split_id", "splits"),
    required("settings", Json),
    event(),
    UniqueConstraint("name"),
)

# The very bytes are kept, compressed, so that no later change to the code can alter a release.
release_files = Table(
    "release_files",
    metadata,
    refers("release_id", "releases", key=True),
    Column("edition", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    required("content", LargeBinary),
)
