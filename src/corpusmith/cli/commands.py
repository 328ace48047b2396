"""Every top-level command, and where it lives. Help lists them without loading any."""

from typing import NamedTuple


class Command(NamedTuple):
    """`target` is `module:attribute` in this package: a function, or a Typer for a group."""

    target: str
    summary: str
    panel: str


COMMANDS = {
    name: Command(target, summary, panel)
    for panel, entries in {
        "The corpus": [
            ("demo", "demo:demo", "Run the whole job on the bundled corpora, as a tutorial."),
            ("init", "overview:init", "Make a new store."),
            ("status", "overview:status", "Show what the store holds, and what to do next."),
            ("describe", "overview:describe", "Show text lengths, and word and label frequencies."),
            ("layer", "layers:app", "Define the annotation scheme, and change its labels."),
            ("annotators", "annotators:app", "List annotators, set their kind, or merge them."),
            ("import", "imports:app", "Read items, annotations, checks or truth from files."),
            ("export", "exports:app", "Write items, annotations, truth or a split to a file."),
        ],
        "Agreement and truth": [
            ("agreement", "agreement:agreement", "Measure how well the annotators agree."),
            ("adjudicate", "adjudicate:adjudicate", "Decide each item's truth from its answers."),
        ],
        "Benchmarks": [
            ("split", "splits:app", "Divide the items into parts or folds."),
            ("release", "releases:app", "Freeze a split with its truth, and write it out."),
            ("score", "score:score", "Score systems' predictions against the truth."),
            ("compare", "compare:compare", "Test whether systems really differ."),
        ],
    }.items()
    for name, target, summary in entries
}
