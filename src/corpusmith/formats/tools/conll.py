"""CoNLL columns: a token on each line, and a column of IOB1, BIO or BIOES tags per annotator."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from corpusmith.core.errors import DataError, UsageError, counted, quoted
from corpusmith.core.spans import Span
from corpusmith.formats.source import Source
from corpusmith.formats.tools.archive import files_in, first_file
from corpusmith.formats.tools.assembly import tool_format
from corpusmith.formats.tools.brat import labels_by_type
from corpusmith.formats.tools.documents import SPANS, Document, Harvest, Naming
from corpusmith.metrics.tags import is_tag, spans_in_tags

UNSEEN = "?"
_OWN_SUFFIXES = ("conll", "iob", "iob1", "iob2", "bio", "bioes", "conll03", "conll2003")
_SUFFIXES = (*_OWN_SUFFIXES, "txt", "tsv")
_SETTING = re.compile(r"# ?([\w. ]*\w) = ?(.*)", re.S)
_TOKEN_HEADERS = ("token", "word", "form")
_PHRASES = {"NP", "VP", "PP"}


@dataclass
class _Sentence:
    """`document` counts the markers before it. `settings` are its `# key = value` comments."""

    document: int = 1
    settings: dict[str, str] = field(default_factory=dict)
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def _cells(line: str) -> list[str]:
    if "\t" in line.strip(" \t") or re.match(r" +\t", line):
        return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
    return [cell for cell in line.replace("\t", " ").split(" ") if cell]


def _is_mark(cell: str) -> bool:
    return cell == UNSEEN or is_tag(cell)


def _sentences(text: str) -> Iterator[_Sentence]:
    sentence, document, begun = _Sentence(), 1, False
    for number, line in enumerate([*re.split(r"\r\n|\n|\r", text), ""], start=1):
        cells = _cells(line) if line.strip() else []
        setting = _SETTING.fullmatch(line) if line[:1] == "#" else None
        # Our own export names each item, and its tokens may be any word.
        ours = "item" in sentence.settings
        marker = cells[0] if cells and not ours and cells[0] in ("-DOCSTART-", "-X-") else None
        if (marker or not cells) and sentence.rows:
            yield sentence
            sentence, begun = _Sentence(), True
        if begun and (marker == "-DOCSTART-" or re.match(r"# ?newdoc\b", line)):
            document, begun = document + 1, False
        if setting:
            key, value = setting[1], setting[2]
            if key.endswith("_json"):
                with suppress(ValueError, RecursionError):
                    key, value = (
                        key.removesuffix("_json"),
                        json.loads(value).encode().decode() if value[:1] == '"' else value,
                    )
            sentence.settings[key] = value
        elif cells and not marker and (line[0] != "#" or _is_token_row(cells, sentence)):
            sentence.document = document
            sentence.rows.append(cells)
            sentence.lines.append(number)


def _is_token_row(cells: Sequence[str], sentence: _Sentence) -> bool:
    """A line that starts with # is a comment in some dialects and a hashtag in others."""
    if sentence.rows:
        return len(cells) == len(sentence.rows[0])
    tagged = any(_is_mark(cell) and cell != "I" for cell in cells[1:])
    return tagged or (len(cells) == 1 and "item" in sentence.settings)


def _tag_columns(rows: Sequence[Sequence[str]], share: float) -> list[int]:
    return [
        column
        for column in range(1, len(rows[0]))
        if sum(column < len(row) and _is_mark(row[column]) for row in rows) >= share * len(rows)
    ]


def _recognises(source: Source) -> bool:
    file = first_file(source, *_SUFFIXES)
    if file is None or file.suffix in _OWN_SUFFIXES:
        return file is not None
    head = file.head[:20_000]
    head = head if len(head) < 20_000 else head[: head.rfind("\n") + 1]
    sentences = list(islice(_sentences(head), 50))
    rows = [row for sentence in sentences for row in sentence.rows]
    if not rows or (head.lstrip()[0] in "{[" and head.lstrip()[1:2] not in " \t"):
        return False
    rows = (
        rows[1:]
        if rows[1:] and rows[0][0].lower() in _TOKEN_HEADERS and not any(map(_is_mark, rows[0][1:]))
        else rows
    )
    # A table's header is no tag, and its labels may well be B, I and O.
    columns = [column for column in _tag_columns(rows, 0.9) if _is_mark(rows[0][column])]
    marked = any("-" in row[c] and is_tag(row[c]) for row in rows for c in columns if c < len(row))
    plain = any(all(row[c : c + 1] == ["O"] for row in rows) for c in columns)
    return marked or (plain and (len(sentences) > 1 or bool(sentences[0].settings)))


def _gather(sources: Sequence[Source], harvest: Harvest) -> None:
    files = [file for source in sources for file in files_in(source, *_SUFFIXES)]
    owners = harvest.owners(files)
    for file, owner in zip(files, owners, strict=True):
        if sentences := list(_sentences(file.text)):
            _read_file(harvest, file, owner, sentences)
    harvest.guessed(owners, "files")


def _read_file(harvest: Harvest, file: Source, owner: str, sentences: list[_Sentence]) -> None:
    header = _header(sentences)
    rows = [row for sentence in sentences for row in sentence.rows]
    numbered = len(rows[0]) > 2 and all(
        s.rows[0][0] in ("0", "1") and all(row[0][:1].isdigit() for row in s.rows)
        for s in sentences
    )
    numbered = numbered and not all(map(_is_mark, (row[1] for row in rows if row[1:])))
    columns = _chosen(harvest, file, rows, first=1 + numbered) if harvest.role != "items" else []
    names = _annotators(harvest, file, owner, columns, header, sentences[0].settings)
    if others := len(rows[0]) - 1 - numbered - len(columns):
        harvest.count("did not read {} of the file.", "other column", times=others)
    words = [c for c in columns if c not in _tag_columns(rows, 0.5)]
    labels, origin = labels_by_type(harvest), f"{file.name}, line"
    titles: dict[int, str] = {}
    for position, sentence in enumerate(sentences, start=1):
        settings, place = sentence.settings, (origin, sentence.lines[0])
        if not _is_whole(harvest, origin, sentence, len(rows[0]), set(columns) - set(words)):
            continue
        text, bounds = placed([row[numbered] for row in sentence.rows], settings.get("text"))
        own = (settings.get("item") or settings.get("sent_id") or settings.get("id") or "").strip()
        naming = Naming.CORPUSMITH if "item" in settings else Naming.USER
        blank = Document(
            place, file.name, own or str(position), naming if own else Naming.TOOL, {"text": text}
        )
        title = titles.setdefault(sentence.document, settings.get("newdoc id", ""))
        if title or sentences[-1].document > 1:
            blank.fields["document"] = title or str(sentence.document)
        harvest.documents.append(blank)
        for column, name in zip(columns, names, strict=True):
            tags = [row[column] for row in sentence.rows]
            if column in words:
                found = [Span(at, at + 1, tag) for at, tag in enumerate(tags) if tag != "_"]
            elif UNSEEN in tags:
                partly = set(tags) != {UNSEEN}
                harvest.unanswered("partly tagged sentence", times=partly)
                continue
            else:
                found = list(spans_in_tags(tags))
            spans = [
                Span(bounds[start][0], bounds[end - 1][1], labels.get(label, label))
                for start, end, label, _ in found
            ]
            kept = [span for span in spans if span.start < span.end]
            harvest.unmodelled("span of no length", "spans of no length", len(spans) - len(kept))
            harvest.documents.append(replace(blank, annotator=name, answers={SPANS: kept}))


def _header(sentences: list[_Sentence]) -> list[str]:
    """Takes off a first row that names the columns: the only one without a tag in it."""
    first, rest = sentences[0].rows[0], [row for s in sentences[:20] for row in s.rows][1:]
    if not rest or any(map(_is_mark, first[1:])) or len(first) != len(rest[0]):
        return []
    if not _tag_columns(rest, 1) or first[0].lower() not in (*_TOKEN_HEADERS, "id", "text"):
        return []
    del sentences[0].rows[0], sentences[0].lines[0]
    if not sentences[0].rows:
        del sentences[0]
    return first


def _chosen(harvest: Harvest, file: Source, rows: list[list[str]], first: int) -> list[int]:
    if given := harvest.options.named("label"):
        if not all(name.isdecimal() and first < int(name) <= len(rows[0]) for name in given):
            raise UsageError(
                f"The columns of {file.name} go by number. Give --column label=N, with N from "
                f"{first + 1} to {len(rows[0])}."
            )
        return [int(name) - 1 for name in given]
    columns = [column for column in _tag_columns(rows, 0.5) if column >= first]
    if not columns:
        raise DataError(
            f"{file.name} has no column of tags like O, B-PER and I-PER. For a column with a "
            "label for each token, give its number with --column label=N."
        )
    types = {c: {row[c][2:] for row in rows if c < len(row)} - {""} for c in columns}
    last = types[columns[-1]]
    if not last & _PHRASES:  # CoNLL-2003 has a column of phrase chunks before its entities
        columns = [c for c in columns if not types[c] & _PHRASES or types[c] & last]
    if len(columns) == 2 and harvest.role != "annotations":
        columns = [columns[harvest.role == "predictions"]]
        harvest.note(f"took column {columns[0] + 1} as the {harvest.role}, as conlleval would.")
    elif len(columns) > 2 and harvest.role != "annotations":
        raise UsageError(
            f"{file.name} has {len(columns)} columns of tags. Say which holds the {harvest.role} "
            "with --column label=N."
        )
    return columns


def _annotators(
    harvest: Harvest,
    file: Source,
    owner: str,
    columns: Sequence[int],
    header: Sequence[str],
    settings: dict[str, str],
) -> list[str]:
    with suppress(ValueError, RecursionError):
        names = json.loads(settings.get("annotators", ""))
        if isinstance(names, list) and all(0 < column <= len(names) for column in columns):
            return [str(names[c - 1]).encode(errors="replace").decode() for c in columns]
    if len(columns) < 2:
        return [owner] * len(columns)
    if not header:
        harvest.findings.note(
            f"{file.name}: took {counted(len(columns), 'column')} of tags as an annotator each. "
            "--column label=N picks some."
        )
    return [header[c] if header else f"{owner}-column{c + 1}" for c in columns]


def _is_whole(
    harvest: Harvest, origin: str, sentence: _Sentence, width: int, tagged: set[int]
) -> bool:
    whole = True
    for row, line in zip(sentence.rows, sentence.lines, strict=True):
        if len(row) != width:
            cause = (
                f"This line has {counted(len(row), 'column')}, and the first has {width}. "
                "Mend it; a token with a space in it needs tabs between the columns."
            )
        elif wrong := [row[column] for column in tagged if not _is_mark(row[column])]:
            cause = f"{quoted(wrong[0])} is not a tag like O, B-PER or I-PER, or ? for not seen."
        else:
            continue
        harvest.findings.bad(origin, line, cause)
        whole = False
    return whole


def placed(tokens: Sequence[str], text: str | None) -> tuple[str, list[tuple[int, int]]]:
    """The text if the tokens spell it, else the tokens joined by spaces; and each one's bounds."""
    for candidate in (text, " ".join(tokens)):
        bounds, end = [], 0
        for token in tokens if candidate else ():
            start = (candidate or "").find(token, end)
            if start < 0 or (candidate or "")[end:start].strip():
                break
            end = start + len(token)
            bounds.append((start, end))
        if candidate and len(bounds) == len(tokens) and not candidate[end:].strip():
            return candidate, bounds
    return "", [(0, 0)] * len(tokens)


CONLL = tool_format("conll", "CoNLL columns of IOB1, BIO or BIOES tags", _recognises, _gather)
