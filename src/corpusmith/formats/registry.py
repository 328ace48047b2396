"""The formats that can be read and written, and how a file finds its own."""

from collections.abc import Sequence
from pathlib import Path

from corpusmith.core.errors import choose
from corpusmith.formats import platforms, tools
from corpusmith.formats.export import Export, Writer
from corpusmith.formats.native import NATIVE
from corpusmith.formats.native_export import native_columns
from corpusmith.formats.reader import CONTAINERS
from corpusmith.formats.reading import Format, Reading
from corpusmith.formats.source import Source
from corpusmith.formats.writer import TABLE_WRITERS, write_table

# The first that recognises a file reads it, so the plain table comes last.
FORMATS: dict[str, Format] = {
    entry.name: entry for entry in (*tools.FORMATS, *platforms.FORMATS, NATIVE)
}


def format_of(source: Source) -> Format:
    if given := source.options.format:
        return choose({**FORMATS, **dict.fromkeys(CONTAINERS, NATIVE)}, given, "format")
    return next(entry for entry in FORMATS.values() if entry.recognises(source))


def read_sources(sources: Sequence[Source], role: str) -> Reading:
    """Read files as items, annotations, checks, truth or predictions."""
    by_format: dict[str, list[Source]] = {}
    for source in sources:
        by_format.setdefault(format_of(source).name, []).append(source)
    reading = Reading()
    for name, own in by_format.items():
        reading.extend(FORMATS[name].read(own, role))
    return reading


WRITERS: dict[str, Writer] = {entry.name: entry for entry in tools.WRITERS}


def write_export(path: str | Path, export: Export, format: str | None = None) -> list[str]:
    """Write a file in the format named, else by its extension. Returns notes on what is lost."""
    if format:
        choose({**TABLE_WRITERS, **WRITERS}, format, "format")
    if format in WRITERS:
        return WRITERS[format].write(Path(path), export)
    write_table(path, native_columns(export), format)
    return []
