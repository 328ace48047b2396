"""How far the corpus has come."""

from sqlalchemy import select

from corpusmith.store.schema.releases import releases, splits
from corpusmith.store.transaction import Transaction


def split_names(tx: Transaction) -> list[str]:
    return [name for (name,) in tx.rows(select(splits.c.name).order_by(splits.c.id))]


def release_names(tx: Transaction) -> list[str]:
    return [name for (name,) in tx.rows(select(releases.c.name).order_by(releases.c.id))]
