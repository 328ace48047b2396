"""Long work is shown on a terminal, and nowhere else."""

import sys
import threading
from contextlib import contextmanager

import pytest

from corpusmith import Corpus
from corpusmith.cli import progress_bars
from corpusmith.core import progress


class Recorder:
    def __init__(self):
        self.seen = []

    @contextmanager
    def task(self, description, total):
        self.seen.append(description)
        yield lambda amount: None


def test_reading_and_writing_the_store_and_files_are_tasks(write, folder):
    answers = write("a.csv", "item,annotator,label\ni1,a,x\ni1,b,y\n")
    with Corpus.create(folder / "c.db") as corpus, progress.watched_by(watcher := Recorder()):
        corpus.imports.annotations(answers)
        corpus.exports.annotations(folder / "out.csv")
    wanted = {"Reading a.csv", "Updating the store", "Reading the store", "Writing out.csv"}
    assert wanted <= set(watcher.seen)


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_gets_a_bar(terminal, monkeypatch):
    drawn = threading.Event()
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress_bars._Bars, "_draw", lambda self, finished: drawn.set())
    with progress_bars.progress_bars(), progress.task("Working"):
        pass
    assert drawn.is_set() == terminal
