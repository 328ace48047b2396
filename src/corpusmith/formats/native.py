"""Plain tables: a row for each item or answer, under corpusmith's own or the usual headers."""

from dataclasses import replace

from corpusmith.core.errors import DataError, UsageError, listed, quoted, suggestion
from corpusmith.core.kinds import MULTILABEL
from corpusmith.formats.headers import USUAL_NAMES, column_named, header_key, only, spelled_like
from corpusmith.formats.reader import table_of
from corpusmith.formats.reading import Format, Question, Reading
from corpusmith.formats.source import Source
from corpusmith.formats.table import Column, Table, is_blank

TEXT_FIELDS = "text_fields"
"""The field in which an export of items with named texts says which fields those are."""

_OPTIONAL = {
    "items": (),
    "annotations": (
        *("round", "pilot", "hit", "assignment", "seconds", "submitted", "reward"),
        *("status", "reason", "annotator_kind", "excluded", "check"),
    ),
    "checks": ("tolerance", "min_f1"),
    "truth": ("status", "confidence", "method", "reason"),
    "predictions": (),
}
# Common words, which mean what they mean here only in a file that has the other column too.
_BESIDE = {
    **dict.fromkeys(("submitted", "reward", "status", "reason", "check"), "assignment"),
    "pilot": "round",
}


class Roles:
    """Hands out a table's columns to roles, and knows which are left."""

    def __init__(self, source: Source, table: Table) -> None:
        self.source, self.table = source, table
        self.left = list(table.columns)
        for role in source.options.columns:
            for name in filter(None, source.options.named(role)):
                self.claim(column_named(table, name))

    def claim(self, name: str) -> Column:
        self.left = [other for other in self.left if other != name]
        return self.table[name]

    def among(self, names: tuple[str, ...] | list[str]) -> list[str]:
        return [name for name in spelled_like(self.table, names) if name in self.left]

    def find(self, role: str) -> Column | None:
        """The column that the user named, else the one named for the role, else a usual one."""
        if given := self.source.options.named(role):
            columns = [self.table[column_named(self.table, name)] for name in given if name]
            return joined(columns) if columns else None
        own = self.among([role])
        name = only(self.table, role, own or self.among(USUAL_NAMES.get(role, ())))
        if name and not own:
            self.source.findings.note(f"{self.table.name}: took {quoted(name)} as the {role}.")
        return self.claim(name) if name else None

    def require(self, role: str, otherwise: str = "") -> Column:
        column = self.find(role)
        if column is None:
            raise self.lacks(role, otherwise)
        return column

    def lacks(self, role: str, otherwise: str = "") -> DataError:
        return DataError(
            f"{self.table.name} has no {role} column; its columns are "
            f"{listed(self.table.columns, 20)}. Name it with --column {role}=NAME{otherwise}."
        )


def joined(columns: list[Column]) -> Column:
    """One id made of several columns, their cells joined by `|`."""
    if len(columns) == 1:
        return columns[0]
    parts = [column.map(_id_part).cells() for column in columns]
    return Column.of(["|".join(row) if any(row) else "" for row in zip(*parts, strict=True)])


def _id_part(cell: object) -> str:
    text = "" if cell is None else str(cell).strip()
    return text.replace("\\", "\\\\").replace("|", "\\|")


def read_native(sources: list[Source], role: str) -> Reading:
    reading = Reading()
    for source in sources:
        reading.extend(read_long(source, table_of(source), role))
    return reading


def read_long(source: Source, table: Table, role: str) -> Reading:
    """A table with a row for each item, or for each answer."""
    known = ("item", "text", "annotator", "label", "spans", "relations", *_OPTIONAL[role])
    for given in source.options.columns:
        if given not in known:
            raise UsageError(f"--column has no role {quoted(given)}. {suggestion(given, known)}")
    roles = Roles(source, table)
    columns = item_columns(roles)
    if role == "items":
        if not any(name.startswith("text:") for name in columns):
            source.findings.note(
                f"{table.name} has no text column, so it gives only ids and metadata. "
                "--text COLUMN names a text."
            )
        columns |= {f"field:{name}": table[name] for name in roles.left}
        return Reading(items=[replace(table, columns=columns)])
    if role == "annotations":
        columns["annotator"] = _annotators(roles)
    for name in _OPTIONAL[role]:
        wanted = role != "annotations" or _BESIDE.get(name, "item") in columns
        if (wanted or source.options.named(name)) and (found := roles.find(name)) is not None:
            columns[name] = found
    decided = role == "truth" and bool(roles.among(["decision"]))
    if decided:  # a sheet shows the texts, and a spreadsheet may have mangled them
        columns = {name: cells for name, cells in columns.items() if not name.startswith("text:")}
    answers = _answers(roles, role)
    columns |= {f"extra:{name}": table[name] for name in roles.left}
    questions: list[Question] = []
    for title, kind, column in answers:
        over = questions[-1] if kind == "relation" else None
        rows = replace(table, columns={**columns, "label": column})
        questions.append(Question(rows, title, kind, over=over, decided=decided))
    return Reading(checks=questions) if role == "checks" else Reading(questions)


def item_columns(roles: Roles) -> dict[str, Column]:
    """The item's id, its texts, and the fields that the user asked to keep."""
    table, options = roles.table, roles.source.options
    texts = list(options.texts)
    if TEXT_FIELDS in table:
        listing = next((cell for cell in roles.claim(TEXT_FIELDS).values if cell), "")
        named = MULTILABEL.parse(listing)
        texts = texts or [name for name in table.columns if name in named]
    names = {column_named(table, name): "text" for name in texts}
    names |= {column_named(table, name): "field" for name in options.fields}
    kept = {f"{role}:{name}": roles.claim(name) for name, role in names.items()}
    if not texts and (text := roles.find("text")) is not None:
        kept["text:text"] = text
    return {"item": roles.require("item"), **kept}


def _annotators(roles: Roles) -> Column:
    given, column = roles.source.options.annotator, roles.find("annotator")
    if column is None and not given:
        raise roles.lacks("annotator", ", or say whose file it is with --annotator")
    if column is None:
        return Column.constant(given, len(roles.table))
    if given and (others := [c for c in column.values if not is_blank(c) and c != given]):
        raise UsageError(
            f"{roles.table.name} names its annotators ({listed(others, 3)}), so --annotator "
            "would misname them. Leave it out, or pass over the column with --column annotator=."
        )
    return column.map(lambda cell: given if is_blank(cell) else cell)


def _answers(roles: Roles, role: str) -> list[tuple[str | None, str | None, Column]]:
    """The question's name, its kind if the file shows it, and its cells, for each question."""
    table, options = roles.table, roles.source.options
    if given := options.named("label"):
        names = [column_named(table, name) for name in given]
        return [(_question(name), None, table[name]) for name in names]
    if role == "truth" and roles.among(["decision"]):
        decisions = roles.claim(roles.among(["decision"])[0])
        return [(None, None, decisions.map(lambda cell: None if is_blank(cell) else cell))]
    layer = options.known_layers.get(options.layer or "")
    kind = options.kind or (layer.kind if layer else None)
    found: list[tuple[str | None, str | None, Column]] = []
    if kind in (None, "span", "relation") and (spans := roles.find("spans")) is not None:
        found.append((None, "span", spans))
        if (relations := roles.find("relations")) is not None:
            pairs = zip(spans.cells(), relations.cells(), strict=True)
            cells = [None if is_blank(r) else {"spans": s, "relations": r} for s, r in pairs]
            found.append((None, "relation", Column.of(cells)))
        return found
    layers = roles.among([options.layer] if options.layer else list(options.known_layers))
    usual = roles.among(USUAL_NAMES["label"])
    if role != "predictions":
        usual = roles.among(["label"]) or usual
    if len(layers) > 1 and set(usual) <= set(layers):
        return [(name, None, roles.claim(name)) for name in layers]
    name = only(table, "label", list(dict.fromkeys([*layers, *usual])))
    name = name or (roles.left[0] if len(roles.left) == 1 else None)
    if name is None:
        raise roles.lacks("label")
    if header_key(name) != "label" and name not in layers:
        roles.source.findings.note(f"{table.name}: took {quoted(name)} as the label.")
    return [(name if name in layers else _question(name), None, roles.claim(name))]


def _question(column: str) -> str | None:
    return None if header_key(column) in USUAL_NAMES["label"] else column


NATIVE = Format("table", "A plain table: CSV, TSV, JSON or JSONL", lambda _: True, read_native)
