"""A small store with a layer of each kind, and the values that loaders tend to mangle."""

import json

import pytest

from corpusmith import Corpus
from corpusmith.core.layer import Layer

LAYERS = [
    Layer("mood", "label", labels=("None", "1", 'a|b "c": <i>')),
    Layer("topics", "multilabel", labels=("x", "y")),
    Layer("score", "number"),
    Layer("names", "span", labels=("PER", "A PLACE")),
    Layer("links", "relation", labels=("in",), over="names"),
]
ENDINGS = ["", "\r\nnext line", " \u2028\x85 🚀", ', "quoted"', " =SUM(A1)", "\t"]


def answers(n):
    """Item n's truth in each layer, as JSON. Items 8 to 11 are the test part."""
    spans = [{"start": 0, "end": 3, "label": "PER"}, {"start": 7, "end": 11, "label": "A PLACE"}]
    if n == 1:
        spans.append({"start": 7, "end": 11, "label": "PER", "fragments": [[7, 8], [10, 11]]})
    spans = spans if n % 4 else []
    links = [{"from": 0, "to": 1, "label": "in"}] if n % 2 else []
    return {
        "mood": LAYERS[0].labels[n % 3],
        "topics": ["x", "y"][: n % 3],
        "score": n if n < 8 else 7310.25 + n,
        "names": spans,
        "links": {"spans": spans[:2] if links else [], "relations": links},
    }


@pytest.fixture(scope="session")
def expected():
    """Each item's row in a release, by id."""
    return {
        f"{n:03}": {"item": f"{n:03}", "text": f"Ada in Oslo{ENDINGS[n % 6]} {n**9}", **answers(n)}
        for n in range(12)
    }


@pytest.fixture(scope="session")
def five_layers(tmp_path_factory, expected):
    folder = tmp_path_factory.mktemp("five")

    def write(rows):
        (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return folder / "rows.jsonl"

    with Corpus.create(folder / "corpus.db", LAYERS) as corpus:
        items = [
            {
                "item": item,
                "text": row["text"],
                "part": ("train", "dev set", "test")[n // 4],
                "author": f"author-{n // 2}",
                "mood": "secret-metadata",
                "mixed": [n, "NA", {"a": 1}][n % 3],
                "year": 2000 + n,
            }
            for n, (item, row) in enumerate(expected.items())
        ]
        corpus.imports.items(write(items))
        for name in ("mood", "topics", "score", "links"):
            rows = [
                {"item": item, "annotator": who}
                | (
                    {"spans": row["names"], "relations": row["links"]["relations"]}
                    if name == "links"
                    else {"label": row[name]}
                )
                for item, row in expected.items()
                for who in ("WORKER-A1X", "WORKER-B2Y")
            ]
            corpus.imports.annotations(write(rows), layer=name)
        for layer in LAYERS:
            corpus.truth.adjudicate(layer.name)
        corpus.splits.create("main", from_field="part", group="author")
    return (folder / "corpus.db").read_bytes()


@pytest.fixture
def releases(folder, five_layers):
    (folder / "corpus.db").write_bytes(five_layers)
    with Corpus.open("corpus.db") as corpus:
        yield corpus.releases
