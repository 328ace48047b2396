"""The formats that can be read and written, and how a file finds its own."""

from collections.abc import Sequence
from pathlib import Path

from corpusmith.core.errors import choose, listed
from corpusmith.formats import platforms, tools
from corpusmith.formats.export import Export, Writer, Written
from corpusmith.formats.formulas import holds_formulas
from corpusmith.formats.native import NATIVE
from corpusmith.formats.native_export import native_columns
from corpusmith.formats.reader import CONTAINERS
from corpusmith.formats.reading import Format, Reading
from corpusmith.formats.round_sheet import ROUND_SHEET
from corpusmith.formats.source import Source
from corpusmith.formats.wide_export import wide_columns
from corpusmith.formats.writer import TABLE_WRITERS, table_format, write_table

# The first that recognises a file reads it, so the plain table comes last.
FORMATS: dict[str, Format] = {
    entry.name: entry for entry in (ROUND_SHEET, *tools.FORMATS, *platforms.FORMATS, NATIVE)
}


def format_of(source: Source) -> Format:
    if given := source.options.format:
        # Read as a plain table, the untouched rows of a round's sheet could become empty answers.
        table = ROUND_SHEET if given in CONTAINERS and ROUND_SHEET.recognises(source) else NATIVE
        return choose({**FORMATS, **dict.fromkeys(CONTAINERS, table)}, given, "format")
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


WIDE = "wide"
OUTPUT_FORMATS = (*TABLE_WRITERS, WIDE, *WRITERS)


def is_native(format: str | None) -> bool:
    """Whether a format holds every native field, so that it can mark what does not count."""
    return format is None or format in TABLE_WRITERS


def write_export(
    path: str | Path, export: Export, format: str | None = None, *, spreadsheet: bool = False
) -> Written:
    """Write a file in the format named, else by its extension."""
    if format:
        choose(dict.fromkeys(OUTPUT_FORMATS), format, "format")
    if format in WRITERS:
        return WRITERS[format].write(Path(path), export)
    if format == WIDE:
        write_table(path, wide_columns(export), spreadsheet=True)
        lost = [name for name in export.columns if name != "annotator"]
        notes = [f"A wide table has no place for {listed(lost)}."] * bool(lost)
        return Written(len(export.items), notes)
    columns = native_columns(export)
    write_table(path, columns, format, spreadsheet=spreadsheet)
    if not spreadsheet and table_format(path, format) in ("csv", "tsv") and holds_formulas(columns):
        note = (
            "Some cells start with =, +, - or @, which a spreadsheet would run as a formula. "
            "To open the file in one, write it with --spreadsheet, or as xlsx."
        )
        return Written(len(export), [note])
    return Written(len(export), [])
