"""Splits, and the releases that freeze them."""

from sqlalchemy import Column, Integer, LargeBinary, Table, Text, UniqueConstraint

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

split_items = Table(
    "split_items",
    metadata,
    refers("split_id", "splits", key=True),
    Column("repeat", Integer, primary_key=True, autoincrement=False),
    refers("item_id", "items", key=True),
    required("part"),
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

release_files = Table(
    "release_files",
    metadata,
    refers("release_id", "releases", key=True),
    Column("path", Text, primary_key=True),
    required("content", LargeBinary),
)
