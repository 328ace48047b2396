"""`adjudicate`."""

from typing import Annotated

from typer import Option

from corpusmith.aggregation import METHODS
from corpusmith.cli.options import DEFAULT_DB, Db, Json, LayerName, Rounds, Seed
from corpusmith.cli.output import emit
from corpusmith.corpus.front import Corpus
from corpusmith.report.adjudication import adjudicated_view


def adjudicate(
    layer: LayerName = None,
    rounds: Rounds = None,
    method: Annotated[str, Option(metavar="NAME", help=", ".join(METHODS))] = "majority",
    ties: Annotated[
        str, Option(metavar="leave|random", help="Leave ties open, or draw lots.")
    ] = "leave",
    models: Annotated[bool, Option("--models", help="Count models' answers too.")] = False,
    seed: Seed = 0,
    db: Db = DEFAULT_DB,
    as_json: Json = False,
) -> None:
    """Decide each item's truth from its answers. Manual decisions are never replaced.

    Example: `corpusmith adjudicate --method majority`
    """
    with Corpus.open(db) as corpus:
        result = corpus.truth.adjudicate(
            layer, method=method, rounds=rounds, models=models, ties=ties, seed=seed
        )
    emit(result, adjudicated_view, as_json)
