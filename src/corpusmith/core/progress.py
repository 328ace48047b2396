"""How long work tells a watcher, if there is one, what it is doing. It never prints."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeAlias

Advance: TypeAlias = Callable[[float], None]


class Watcher(Protocol):
    def task(self, description: str, total: float | None) -> AbstractContextManager[Advance]: ...

    def say(self, message: str) -> None: ...


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Advance]:
    """A stretch of work. Call what it yields with each amount done, out of `total`."""
    watcher = _watcher.get()
    if watcher is None:
        yield lambda amount: None
    else:
        with watcher.task(description, total) as advance:
            yield advance


def say(message: str) -> None:
    """Tell the watcher something that cannot wait for the result, like waiting for a lock."""
    if (watcher := _watcher.get()) is not None:
        watcher.say(message)
