"""The files of annotation tools."""

from corpusmith.formats.export import Writer
from corpusmith.formats.reading import Format

FORMATS: tuple[Format, ...] = ()
WRITERS: tuple[Writer, ...] = ()
