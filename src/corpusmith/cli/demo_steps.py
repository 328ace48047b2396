"""The steps of the demo: what each is for, and the commands that it runs."""

from typing import NamedTuple


class Step(NamedTuple):
    title: str
    explanation: str
    commands: tuple[str, ...]


_SYSTEMS = " ".join(f"reviews/predictions/{name}.csv" for name in ("strong", "close", "weak"))
_NOTICES = "--db notices.db"

STEPS = (
    Step(
        "Import texts and answers",
        "The texts are model-written, and the annotators are simulated. A scheme fixes the labels "
        "allowed, so that a slip in a file is refused instead of becoming a new label.",
        (
            "init --scheme reviews/scheme.toml",
            "import items reviews/items.csv",
            "import annotations reviews/annotations.csv",
            "describe",
        ),
    ),
    Step(
        "Measure agreement",
        "Every figure comes with an interval, and a signature that lets a reader repeat it.",
        ("agreement",),
    ),
    Step(
        "Decide the truth",
        "A tie stays open for a person to decide. It is never settled by the order of the rows.",
        ("adjudicate --method majority", "status"),
    ),
    Step(
        "Split and release",
        "A release freezes the items, their truth and the split, so scores against it never shift.",
        (
            "split create main --parts train=0.6,dev=0.1,test=0.3 --stratify sentiment",
            "release create v1 --split main --out v1",
        ),
    ),
    Step(
        "Score systems",
        "A higher score is not yet a better system: compare says which differences are real.",
        (
            "score reviews/predictions/strong.csv --release v1 --part test",
            f"compare {_SYSTEMS} --release v1 --part test",
        ),
    ),
    Step(
        "Spans and relations",
        "The same commands serve every kind of layer. This corpus gets a store of its own.",
        (
            f"init --scheme notices/scheme.toml {_NOTICES}",
            f"import items notices/items.jsonl {_NOTICES}",
            f"import annotations notices/annotations.jsonl {_NOTICES}",
            f"adjudicate --layer entities --method majority {_NOTICES}",
            f"adjudicate --layer relations --method majority {_NOTICES}",
            f"export truth notices-truth.jsonl {_NOTICES}",
            "score notices/predictions/strong.jsonl notices/predictions/weak.jsonl "
            "--gold notices/intended.jsonl",
        ),
    ),
)
