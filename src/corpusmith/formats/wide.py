"""Wide tables: a column for each annotator, or, transposed, a column for each item."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from corpusmith.core.errors import DataError, counted, listed
from corpusmith.core.labels import as_number, label_key
from corpusmith.formats.cell_text import cell_text
from corpusmith.formats.cells import with_blanks
from corpusmith.formats.headers import USUAL_NAMES, columns_matching, header_key
from corpusmith.formats.options import ReadOptions
from corpusmith.formats.reading import Question, Reading
from corpusmith.formats.roles import Roles, item_column, kept_columns
from corpusmith.formats.table import Column, Table, is_blank

_WHO = "annotator|annotation|rater|rating|coder|judge|worker|labell?er|label|expert|ann"
_ANNOTATOR = re.compile(
    rf"(({_WHO}|[rawc])[\W_]*\d+|({_WHO})([\W_]+\w+|(?-i:[A-Z])))", re.IGNORECASE
)
_SUMMARY = re.compile(
    r"gold|truth|majority|final|consensus|adjudicat|resolved|agree|mean|average|median|total"
    r"|comment|remark|note|count|confidence|^(label|sum|sd|std|n)$"
)


def is_summary(name: str) -> bool:
    """Whether a column's name says that it is about the answers, like `majority` or `notes`."""
    return bool(_SUMMARY.search(header_key(name)))


def annotator_like(roles: Roles) -> list[str]:
    """The columns that are called something like `annotator_1` or `Rater B`."""
    taken = {*USUAL_NAMES["annotator"], "annotatorkind", "annotationid", "labelid"}
    return [
        name
        for name in roles.left
        if _ANNOTATOR.fullmatch(name) and header_key(name) not in taken and not is_summary(name)
    ]


def read_wide(roles: Roles) -> Reading:
    table, options, note = roles.table, roles.source.options, roles.source.findings.note
    roles.allow(("item", "text", "annotator"))
    kept = kept_columns(roles)
    named = _named(roles, "annotator")
    likely = [] if named else annotator_like(roles)
    others = [name for name in roles.left if name not in likely]
    facts = [name for name in others if not is_summary(name)]
    ids = item_column(roles, kept, facts if named or len(likely) > 1 else [])
    if not named:
        chosen = likely if len(likely) > 1 else _sharing_answers(roles)
        named = {None: {name: name for name in chosen}}
        note(f"{table.name}: took {listed(chosen, 12)} as annotators.")
        if passed := [name for name in roles.left if name not in chosen]:
            note(
                f"{table.name}: passed over {listed(passed)}. "
                "--column annotator=NAME, repeated, or with a * in it, names the annotators."
            )
    if ids is None:
        note(f"{table.name} has no id or text column, so items are numbered by their rows.")
        ids = Column.of([f"{roles.source.stem}-{row + 1}" for row in range(len(table))])
    shared = replace(table, columns={"item": ids, **kept})
    questions = [
        Question(
            melted(shared, "annotator", {who: table[c] for c, who in own.items()}, options), layer
        )
        for layer, own in named.items()
    ]
    for question in questions:
        answers = {label_key(cell_text(cell)) for cell in question.table["label"].values}
        if len(answers) == 1 and len(question.table) < len(table) * len(named[question.name]):
            note("Every answer is the same. If a blank cell means no, say so with --blank no.")
    return Reading(questions)


def read_transposed(roles: Roles) -> Reading:
    table, options = roles.table, roles.source.options
    roles.allow(("item", "annotator"))
    who = roles.find("annotator")
    who = roles.claim(next(iter(table.columns))) if who is None else who
    named = _named(roles, "item") or {None: {name: name for name in roles.left}}
    if not options.layout:
        roles.source.findings.note(
            f"{table.name}: took each row as an annotator, and "
            f"{counted(len(roles.left), 'column')} as items. --layout says otherwise."
        )
    shared = replace(table, columns={"annotator": who})
    return Reading(
        [
            Question(melted(shared, "item", {i: table[c] for c, i in own.items()}, options), layer)
            for layer, own in named.items()
        ]
    )


def melted(shared: Table, role: str, answers: Mapping[str, Column], options: ReadOptions) -> Table:
    """A row for each filled cell of `answers`, whose keys go into the column `role`."""
    if not answers:
        raise DataError(f"{shared.name} has no column of answers. Name them with --column {role}=.")
    rows, cells = [], []
    for column in answers.values():
        column = with_blanks(column, options)
        if options.empty == "answer":
            column = column.map(lambda cell: [] if is_blank(cell) else cell)
        rows.append(np.flatnonzero(~column.where(is_blank)))
        cells.append(column.take(rows[-1]))
    owners = Column.of(list(answers))
    owner = Column(np.repeat(owners.codes, [len(own) for own in rows]), owners.values)
    long = shared.take(np.concatenate(rows)).with_columns(
        label=Column.concat(cells), **{role: owner}
    )
    return long.take(np.argsort(np.concatenate(rows), kind="stable"))


def _named(roles: Roles, role: str) -> dict[str | None, dict[str, str]]:
    """Layer -> column -> the annotator or item that it stands for, by the user's patterns."""
    named: dict[str | None, dict[str, str]] = {}
    for pattern in filter(None, roles.source.options.named(role)):
        for column, parts in columns_matching(roles.table, pattern).items():
            own = named.setdefault(parts.get("layer"), {})
            name = parts.get(role, column)
            if name in (other for at, other in own.items() if at != column):
                raise DataError(
                    f"{roles.table.name}: several columns stand for the {role} {listed([name])}. "
                    "Narrow the pattern, or mark the question's part of it with {layer}."
                )
            own[column] = name
    return named


def _sharing_answers(roles: Roles) -> list[str]:
    """The columns left, provided that they look like answers to one question."""
    table = roles.table
    names = [name for name in roles.left if not is_summary(name)]
    used = {name: _vocabulary(table[name]) for name in names if not name.startswith("(column ")}
    names = [name for name, labels in used.items() if labels]
    group = names[:1]
    for _ in names:
        group = [name for name in names if any(used[name] & used[other] for other in group)]
    stated = roles.source.options.layout
    # A few rows may differ throughout by chance; there the user's word is taken.
    plausible = len(group) == len(names) or (stated and len(table) < 10)
    if (
        len(names) < 2 - bool(stated)
        or not plausible
        or _is_grid(names)
        or _counts_rows(table, names)
    ):
        raise DataError(
            f"{table.name}: it is not clear which of the columns {listed(roles.left, 20)} are "
            "annotators. Name them with --column annotator=NAME, repeated or as a pattern like "
            "'rater*' or '{layer}_{annotator}'; or, if the file is one person's, use --annotator."
        )
    return names


def _vocabulary(column: Column) -> set[str]:
    cells = [cell_text(cell) for cell in column.values if not is_blank(cell)]
    return {
        "(a number)" if as_number(part.replace(",", ".")) is not None else label_key(part)
        for cell in cells
        for part in (["(a list)"] if cell.startswith(("[{", "{")) else cell.split("|"))
    }


def _is_grid(names: Sequence[str]) -> bool:
    """Whether the names are every pairing of several questions with several annotators."""
    pairs = [tuple(re.split(r"[\W_]+", name, maxsplit=1)) for name in names]
    firsts, seconds = {pair[0] for pair in pairs}, {pair[-1] for pair in pairs}
    return min(len(firsts), len(seconds)) > 1 and len(firsts) * len(seconds) == len(names)


def _counts_rows(table: Table, names: Sequence[str]) -> bool:
    """Whether a column runs 1, 2, 3, ..., as ids under an unknown header do."""
    for name in names:
        numbers = [as_number(cell) for cell in table[name].cells()[:50]]
        if len(numbers) > 5 and numbers == [(numbers[0] or 0) + at for at in range(len(numbers))]:
            return True
    return False
