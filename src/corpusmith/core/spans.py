"""Spans of a text, and relations between them."""

from typing import NamedTuple


class Span(NamedTuple):
    """A labelled stretch of text, in code points, end exclusive.

    A discontinuous span lists its `fragments`; `start` and `end` are then its outer bounds.
    """

    start: int
    end: int
    label: str
    fragments: tuple[tuple[int, int], ...] = ()

    @property
    def pieces(self) -> tuple[tuple[int, int], ...]:
        """The stretches that the span covers: its fragments, or just itself."""
        return self.fragments or ((self.start, self.end),)

    @property
    def length(self) -> int:
        """How many characters the span covers."""
        return sum(end - start for start, end in self.pieces)

    def overlap(self, other: "Span") -> int:
        """How many characters both spans cover."""
        return sum(
            max(0, min(end, other_end) - max(start, other_start))
            for start, end in self.pieces
            for other_start, other_end in other.pieces
        )

    def quote(self, text: str) -> str:
        """The covered text, fragments joined by a space."""
        return " ".join(text[start:end] for start, end in self.pieces)


class Relation(NamedTuple):
    """A directed, labelled link. Two are equal when label, direction and both ends are."""

    source: Span
    target: Span
    label: str
