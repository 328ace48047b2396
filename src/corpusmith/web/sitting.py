"""What the server remembers while it runs. Every decision is in the store, and none only here."""

import threading
from dataclasses import dataclass, field
from typing import cast

from flask import current_app, request

from corpusmith.core.layer import Layer
from corpusmith.corpus.front import Corpus
from corpusmith.web.walk import Walk


@dataclass
class Sitting:
    """`actor` is the name on the decisions. `guidelines` stand in for those of the rounds."""

    corpus: Corpus
    actor: str
    first_layer: str
    guidelines: str | None = None
    hide_names: bool = False
    _walks: dict[str, Walk] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def walk(self, layer: str) -> Walk:
        with self._lock:
            return self._walks.setdefault(layer, Walk(self.corpus, layer))

    def guidelines_for(self, rounds: set[str]) -> str | None:
        """Those of the latest of an item's rounds that has some, or else the latest there are."""
        if self.guidelines is not None:
            return self.guidelines
        written = self.corpus.rounds.all_guidelines()
        texts = [text for name, text in written.items() if name in rounds] or [*written.values()]
        return texts[-1] if texts else None

    def outdate(self) -> None:
        """Have every queue read again, after a change that touches many items."""
        with self._lock:
            for walk in self._walks.values():
                walk.outdate()


def sitting() -> Sitting:
    return cast(Sitting, current_app.extensions["sitting"])


def asked_layer() -> Layer:
    """The layer that the request names, or else the one that the sitting began with."""
    return sitting().corpus.layers.get(request.args.get("layer") or sitting().first_layer)
