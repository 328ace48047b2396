"""`export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from corpusmith.cli.options import DEFAULT_DB, Db, Json, LayerName, Rounds
from corpusmith.cli.output import emit
from corpusmith.cli.splits import export_split
from corpusmith.corpus.front import Corpus
from corpusmith.formats.registry import WRITERS
from corpusmith.formats.writer import TABLE_WRITERS
from corpusmith.report.transfers import exported_view

app = Typer()

Out = Annotated[Path, Argument(help="The file to write. Its extension gives the format.")]
Format = Annotated[
    str | None, Option("--format", metavar="FORMAT", help=", ".join([*TABLE_WRITERS, *WRITERS]))
]
Texts = Annotated[bool, Option("--texts", help="Put the item's texts on each row.")]


@app.command()
def items(out: Out, format: Format = None, db: Db = DEFAULT_DB, as_json: Json = False) -> None:
    """Write every item with its texts and metadata."""
    with Corpus.open(db) as corpus:
        emit(corpus.exports.items(out, format=format), exported_view, as_json)


@app.command()
def annotations(
    out: Out,
    layer: LayerName = None,
    rounds: Rounds = None,
    counted: Annotated[bool, Option("--counted", help="Only the answers that count.")] = False,
    texts: Texts = False,
    format: Format = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Write a layer's answers, with their rounds, assignments and statuses.

    Example: `corpusmith export annotations answers.jsonl --layer sentiment`
    """
    with Corpus.open(db) as corpus:
        result = corpus.exports.annotations(
            out, layer=layer, rounds=rounds, counted_only=counted, texts=texts, format=format
        )
    emit(result, exported_view, as_json)


@app.command()
def checks(
    out: Out,
    layer: LayerName = None,
    format: Format = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Write the imported checks that are in use."""
    with Corpus.open(db) as corpus:
        emit(corpus.exports.checks(out, layer=layer, format=format), exported_view, as_json)


@app.command()
def truth(
    out: Out,
    layer: LayerName = None,
    soft: Annotated[bool, Option("--soft", help="Add each label's probability.")] = False,
    texts: Texts = False,
    format: Format = None,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Write each item's truth, status, confidence and method. An open item has no label."""
    with Corpus.open(db) as corpus:
        result = corpus.exports.truth(out, layer=layer, soft=soft, texts=texts, format=format)
    emit(result, exported_view, as_json)


app.command("split")(export_split)
