"""What the groups of commands behind `Corpus` have in common."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corpusmith.corpus.front import Corpus


class Workflow:
    """Calls on one subject. Each is one transaction, which any call that it makes joins."""

    def __init__(self, corpus: "Corpus") -> None:
        self._corpus = corpus
        self._store = corpus.store
