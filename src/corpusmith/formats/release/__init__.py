"""A release's folder: writing it, reading it back and checking it."""

from corpusmith.formats.release.frozen import Fold, OfficialMetric, Part, Release

__all__ = ["Fold", "OfficialMetric", "Part", "Release"]
