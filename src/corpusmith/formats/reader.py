"""The one table reader, behind every command that takes a table."""

from collections.abc import Callable
from pathlib import Path

from corpusmith.core.errors import DataError
from corpusmith.formats.delimited import read_delimited
from corpusmith.formats.findings import Findings
from corpusmith.formats.formulas import unguard
from corpusmith.formats.json_tables import read_json_table
from corpusmith.formats.options import ReadOptions
from corpusmith.formats.source import Source
from corpusmith.formats.table import Table

CONTAINERS: dict[str, Callable[[Source], Table]] = {
    "csv": read_delimited,
    "tsv": read_delimited,
    "json": read_json_table,
    "jsonl": read_json_table,
}


def read_table(path: str | Path, options: ReadOptions, findings: Findings) -> Table:
    """The table in a file, under the file's own column names. Call `findings.check()` after."""
    return table_of(Source(path, options, findings))


def table_of(source: Source) -> Table:
    if source.is_folder:
        raise DataError(f"{source.name} is a folder. Name the files in it, as in {source.name}/*.")
    if "table" not in source.cache:
        source.cache["table"] = unguard(CONTAINERS[container_of(source)](source))
    table: Table = source.cache["table"]
    return table


def container_of(source: Source) -> str:
    """What holds the table, by `--format` or else by content, since extensions mislead."""
    if source.options.format in CONTAINERS:
        return source.options.format
    start = source.head.lstrip()
    if start.startswith("{") or (start.startswith("[") and start[1:].lstrip()[:1] in "{]"):
        return "jsonl"
    return "jsonl" if source.suffix in ("json", "jsonl", "ndjson") else "csv"
