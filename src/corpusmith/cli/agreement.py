"""`agreement`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from corpusmith.agreement import MEASURES, Options
from corpusmith.cli.options import DEFAULT_DB, Confidence, Db, Json, Latex, Markdown, Rounds, Seed
from corpusmith.cli.output import emit
from corpusmith.cli.reading import ANNOTATIONS, reads_files
from corpusmith.core.errors import StateError, UsageError
from corpusmith.corpus.front import Corpus
from corpusmith.formats.options import ReadOptions
from corpusmith.report.agreement import agreement_view

Files = Annotated[
    list[str] | None,
    Argument(metavar="[FILE]...", help="Annotations to read in place of the store."),
]
Measures = Annotated[
    list[str] | None,
    Option("--measure", metavar="NAME", help=f"{', '.join(MEASURES)}. Repeatable."),
]
Weights = Annotated[
    str | None,
    Option("--weights", metavar="NAME", help="linear or quadratic: partial credit in κ."),
]
Models = Annotated[bool, Option("--models", help="Count models among the annotators.")]
Verify = Annotated[bool, Option("--verify", help="Check α with the krippendorff package.")]


@reads_files(*ANNOTATIONS)
def agreement(
    files: Files = None,
    measures: Measures = None,
    weights: Weights = None,
    rounds: Rounds = None,
    models: Models = False,
    verify: Verify = False,
    confidence: Confidence = 0.95,
    seed: Seed = 0,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
    markdown: Markdown = False,
    latex: Latex = False,
    *,
    reading: ReadOptions,
) -> None:
    """Measure how well the annotators agree, with an interval on every figure.

    Without --measure: Krippendorff's α, percent agreement, and whichever of Cohen's and Fleiss'
    κ fits. With a FILE, no store is needed and none is made.

    Example: `corpusmith agreement ratings.csv --scale ordinal --labels low,mid,high`
    """
    options = Options(weights=weights, confidence=confidence, seed=seed)
    if not files:
        options |= Options(scale=reading.scale, labels=reading.labels or None)
    with answers_in(files, reading, db) as (corpus, notes):
        result = corpus.agreement.measure(
            reading.layer,
            measures=measures or (),
            rounds=rounds,
            models=models,
            verify=verify,
            **options,
        )
    emit(result.after(notes), agreement_view, as_json, markdown=markdown, latex=latex)
    if result.verification and not result.verification.agrees:
        raise StateError("The two values of α differ. Trust neither, and please report this.")


@contextmanager
def answers_in(
    files: list[str] | None, reading: ReadOptions, db: str
) -> Iterator[tuple[Corpus, tuple[str, ...]]]:
    """The store, or a passing one that holds the files; and the notes from reading them."""
    if files:
        with Corpus.scratch() as corpus:
            yield corpus, corpus.imports.read("annotations", files, reading).notes
        return
    if replace(reading, layer=None, scale=None, labels=()) != ReadOptions():
        raise UsageError(
            "Of the options for reading files, only --layer, --scale and --labels apply to a "
            "store. Name a FILE, or give them to `corpusmith import annotations`."
        )
    with Corpus.open(db) as corpus:
        yield corpus, ()
