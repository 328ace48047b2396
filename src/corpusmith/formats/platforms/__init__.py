"""The files of crowd platforms."""

from corpusmith.formats.platforms.mturk import MTURK
from corpusmith.formats.reading import Format

FORMATS: tuple[Format, ...] = (MTURK,)
