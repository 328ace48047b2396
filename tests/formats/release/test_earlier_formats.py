"""A release folder, once written, opens in every later version.

The folders in `fixtures/releases` hold ten invented texts with simulated answers. Never write them
again: when the format changes, add folders beside them.
"""

import shutil

import pytest

from corpusmith.core.spans import Span
from corpusmith.formats.release import read_release
from corpusmith.formats.release.manifest import FORMAT_VERSION

FOLD1 = [
    {"item": "001", "mood": "good", "topics": ["city"], "stars": 4, "places": []},
    {"item": "002", "mood": "good", "topics": ["food"], "stars": 3, "places": []},
    {
        "item": "003",
        "mood": "good",
        "topics": ["city"],
        "stars": 4,
        "places": [{"start": 17, "end": 21, "label": "PLACE"}],
    },
]


@pytest.fixture(autouse=True)
def first_format(root, folder):
    """`blind` is JSONL with every extra. `unblinded` is CSV, with the truth of its blind part."""
    shutil.copytree(root / "tests/fixtures/releases/format-1", folder, dirs_exist_ok=True)


def test_the_format_written_today_has_its_folders(root):
    assert (root / f"tests/fixtures/releases/format-{FORMAT_VERSION}").is_dir()


@pytest.mark.parametrize("name", ["blind", "unblinded"])
def test_it_verifies_and_loads(cli, name):
    assert cli(f"release verify {name} --strict --json").json["ok"]
    release = read_release(name)
    assert {name: len(part) for name, part in release.parts.items()} == {
        "fold1": 3,
        "fold2": 3,
        "test": 4,
    }
    assert release.folds[1] == (1, "fold2", ("004", "005", "006"))
    assert release.official["mood"].to_dict() == {"metric": "f1", "settings": {"positive": "good"}}
    pool = release.pool()
    assert pool.texts["text"]["005"] == "Never again,\nBergen."
    assert list(pool.truth["mood"]) == ["good", "bad", "good", "bad", "bad", "good"]
    assert list(pool.truth["topics"][["002", "005"]]) == [("food", "service"), ()]
    assert pool.truth["stars"]["006"] == 4.5
    assert pool.truth["places"]["003"] == (Span(17, 21, "PLACE"),)
    assert pool.soft["mood"].loc["001"].to_dict() == {"bad": 1 / 3, "good": 2 / 3}
    assert list(pool.groups.factorize()[0]) == [0, 0, 1, 2, 3, 3]


def test_its_fields_and_raw_answers_load():
    part = read_release("blind").part("fold1")
    assert list(part.fields["year"]) == [2020, 2021, 2020]
    assert sorted(part.answers["mood"]["label"]) == ["bad"] * 3 + ["good"] * 4


@pytest.mark.parametrize("name", ["blind", "unblinded"])
@pytest.mark.parametrize(
    ("layer", "metric", "expected"),
    [
        ("mood", "f1", 4 / 5),  # two right, one false alarm
        ("topics", "micro_f1", 6 / 7),  # three right, one missed
        ("stars", "mae", (1 + 2 + 0) / 3),
        ("places", "micro_f1", 2 / 3),  # one right, one missed
    ],
)
def test_it_scores(cli, write, name, layer, metric, expected):
    run = write("run.jsonl", [{"item": row["item"], layer: row[layer]} for row in FOLD1])
    scores = cli(f"score {run} --release {name} --part fold1 --layer {layer} --json").json
    assert scores["systems"][0]["metrics"][metric]["value"] == pytest.approx(expected)


def test_its_blind_part_is_validated_but_not_scored(cli):
    sample = "blind/sample_submission.jsonl --release blind --part test --layer mood"
    cli(f"validate {sample}")
    assert "is blind" in cli(f"score {sample}", code=1).err


def test_its_unblinded_part_is_scored_under_the_opaque_ids(cli):
    sample = "unblinded/sample_submission.jsonl --release unblinded --part test --layer mood"
    # The sample says "bad" throughout, as one of the four items is.
    assert cli(f"score {sample} --json").json["systems"][0]["metrics"]["accuracy"]["value"] == 1 / 4
    assert sorted(read_release("unblinded").part("test").items) == ["007", "008", "009", "010"]
