"""Assignments that came back with no answer at all. They still have to be paid or rejected."""

from collections.abc import Sequence

import numpy as np

from corpusmith.core.errors import counted
from corpusmith.corpus.importing.annotators import annotator_ids
from corpusmith.corpus.importing.assignments import assignment_ids
from corpusmith.corpus.importing.layers import Placed
from corpusmith.corpus.importing.rounds import refuse_misplaced, round_ids
from corpusmith.corpus.importing.run import ImportRun
from corpusmith.formats.cells import ids_in
from corpusmith.formats.table import Table, is_blank


def store_unanswered(run: ImportRun, every: Sequence[Placed], *, had_rounds: bool) -> None:
    tables = [placed.table for placed in every]
    if not tables or "assignment" not in (table := Table.concat(tables)):
        return
    names = table["assignment"]
    answered = names.codes[table["label"].where(lambda answer: answer is not None)]
    empty = ~np.isin(names.codes, answered) & ~names.where(is_blank)
    table = table.take(empty)
    workers = ids_in(table, "annotator", run.findings)
    table = table.with_columns(annotator=workers).take(workers.where(bool))
    if not len(table):
        return
    annotators, roster = annotator_ids(run, table, every[0].question.annotator_kind)
    rounds, before = round_ids(run, table), run.added["assignments"]
    assignment_ids(run, table, annotators, rounds, roster)
    if run.added["assignments"] > before:
        refuse_misplaced(run, table, rounds, had_rounds=had_rounds)
    run.answered |= "check" in table  # in a planned batch, no other column could hold answers
    count = counted(len(table["assignment"].values), "assignment")
    run.findings.note(f"Kept {count} with no answer at all, for `corpusmith hits review`.")
