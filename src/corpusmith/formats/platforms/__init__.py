"""The files of crowd platforms."""

from corpusmith.formats.reading import Format

FORMATS: tuple[Format, ...] = ()
