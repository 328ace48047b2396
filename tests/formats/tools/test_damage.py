"""A damaged export is either read or refused in our own words, and a refusal changes nothing."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from corpusmith.core.errors import CorpusmithError

SAMPLES = [
    *("label-studio", "label-studio min", "doccano", "doccano zip", "prodigy"),
    *("webanno", "inception", "conll", "conllu", "brat"),
]
JUNK = [b"", b"\t", b"\n", b" ", b"\xff", b"\0", b"-", b"9" * 30, b"[", b"|", b"\\", b"#", b"_"]
VALUES = [
    None,
    True,
    -1,
    1.5,
    10**400,
    "",
    "x",
    [],
    [None],
    [[]],
    {},
    {"x": []},
    [{}],
    float("nan"),
]


def damaged(content, seed, count):
    """Cut short, or with a few bytes replaced."""
    chance = random.Random(seed)
    for _ in range(count):
        at = chance.randrange(len(content))
        rest = chance.choice(JUNK) + content[at + chance.randrange(4) :]
        yield content[:at] + (rest if chance.random() < 0.7 else b"")


def mistyped(value):
    """Each way of replacing one part of a JSON value."""
    yield from VALUES
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        for other in mistyped(value[key]):
            copy = value.copy()
            copy[key] = other
            yield copy


def refusals(attempt, write, files, versions):
    count = 0
    for content in versions:
        for name, written in (files | {next(iter(files)): content}).items():
            write(name, written)
        try:
            attempt()
        except CorpusmithError:
            count += 1
    return count


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_bytes_raise_only_our_own_error(samples, write, read, name):
    path, files = samples[name]
    versions = damaged(next(iter(files.values())), name, 100)
    assert refusals(lambda: read(path), write, files, versions) > 20


@pytest.mark.parametrize("name", ["label-studio", "label-studio min", "doccano", "prodigy"])
def test_a_field_of_another_type_raises_only_our_own_error(samples, write, read, name):
    path, files = samples[name]
    versions = (json.dumps(value) for value in mistyped(json.loads(files[path])))
    assert refusals(lambda: read(path, format=name.split()[0]), write, files, versions) > 50


@pytest.mark.parametrize("name", SAMPLES)
def test_a_refused_import_leaves_the_store_as_it_was(samples, corpus, write, name):
    def contents():
        with closing(sqlite3.connect("corpus.db")) as store:
            return list(store.iterdump())

    def attempt():
        before = contents()
        try:
            corpus.imports.annotations(path)
        except CorpusmithError:
            assert contents() == before
            raise

    corpus.imports.items(write("items.csv", "item,text\nkept,Still here\n"))
    path, files = samples[name]
    assert refusals(attempt, write, files, damaged(next(iter(files.values())), 0, 8))
