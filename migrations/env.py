"""Runs the migrations, for corpusmith itself and for the `alembic` command."""

import os
from typing import Any, Literal

from alembic import context
from sqlalchemy import Connection

from corpusmith.store.engine import address
from corpusmith.store.migration import migrating
from corpusmith.store.schema import metadata
from corpusmith.store.schema.columns import Json


def render(kind: str, value: Any, autogen_context: Any) -> str | Literal[False]:
    """Keep corpusmith's own types out of new migrations, which must never change meaning."""
    return "sa.Text()" if kind == "type" and isinstance(value, Json) else False


def run(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=metadata,
        render_as_batch=True,
        render_item=render,
        transactional_ddl=True,
    )
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    target = context.get_x_argument(as_dictionary=True).get("db")
    with migrating(address(target or os.environ.get("CORPUSMITH_DB") or "corpus.db")) as opened:
        run(opened)
