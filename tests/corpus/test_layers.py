import pytest

ANSWERS = "item,annotator,label\n" + "".join(
    f"{item},w{n},{label}\n"
    for item, labels in {"i": "aab", "j": "bbc", "k": "ccc"}.items()
    for n, label in enumerate(labels)
)


@pytest.fixture
def decided(corpus, write, cli):
    cli("import annotations --layer topic --labels a,b,c", write("a.csv", ANSWERS))
    cli("adjudicate --method majority")
    return corpus


def labels(corpus):
    return "".join(corpus.annotations()["label"])


def test_a_scheme_file_declares_layers(cli, write):
    write(
        "s.toml",
        '[[layer]]\nname = "links"\nkind = "relation"\nover = "names"\n'
        '[[layer]]\nname = "names"\nkind = "span"\nlabels = ["ORG"]\n'
        '[[layer]]\nname = "stars"\nkind = "label"\nscale = "ordinal"\nlabels = [3, 2, 1]\n',
    )
    cli("init --scheme s.toml")
    layers = {layer["name"]: layer for layer in cli("layer list --json").json["layers"]}
    assert (layers["links"]["over"], layers["stars"]["labels"]) == ("names", ["3", "2", "1"])
    assert "exists already" in cli("init", code=1).err


def test_a_slip_in_a_scheme_file_is_named_and_makes_no_store(cli, write, folder):
    write("s.toml", '[[layer]]\nname = "x"\nkind = "label"\nlables = ["a"]\n')
    assert (
        'layer 1: There is no key "lables". Did you mean' in cli("init --scheme s.toml", code=1).err
    )
    assert not (folder / "corpus.db").exists()


def test_a_new_label_takes_the_place_asked_for(decided, cli):
    cli("layer add-label x --before a")
    cli("layer add-label topic y --after a")
    cli("layer add-label z")
    assert "".join(decided.layers.get().labels) == "xaybcz"


def test_a_rename_changes_names_and_makes_nothing_stale(decided, cli):
    assert cli("layer rename-label a first --json").json["stale_truth"] == 0
    assert decided.layers.get().labels == ("first", "b", "c")
    assert decided.imports.annotations("a.csv").id is None


def test_two_labels_can_swap_names(decided):
    for old, new in (("a", "t"), ("b", "a"), ("t", "b")):
        decided.layers.rename_label(None, old, new)
    assert labels(decided) == "bbaaacccc"


def test_a_merge_makes_stale_just_the_items_where_the_labels_meet(decided, cli):
    assert cli("layer merge-labels a b --into d --json").json["stale_truth"] == 1
    assert labels(decided) == "dddddcccc"
    assert decided.layers.get().labels == ("d", "c")


def test_a_retired_label_makes_truth_and_checks_stale_and_is_refused(decided, cli, write):
    cli("import checks", write("c.csv", "item,label\nc1,c\nc2,a\n"))
    change = cli("layer retire-label topic c --json").json
    assert (change["stale_truth"], change["stale_checks"]) == (1, 1)
    assert labels(decided) == "aabbbcccc"
    write("b.csv", "item,annotator,label\nm,w0,c\n")
    assert "retired" in cli("import annotations b.csv", code=1).err
    assert cli("layer add-label c --json").json["stale_truth"] == 0


def test_renaming_a_span_label_reaches_the_ends_of_relations(corpus, write):
    row = {"item": "i", "annotator": "w", "spans": [[0, 1, "A"], [2, 3, "B"]]}
    row["relations"] = [{"from": 0, "to": 1, "label": "A"}]
    corpus.imports.annotations(write("a.jsonl", [row]))
    corpus.layers.rename_label("spans", "A", "Z")
    ((link,),) = corpus.annotations("relations")["label"]
    assert (link.source.label, link.target.label, link.label) == ("Z", "B", "A")


def test_merged_annotators_count_once_and_models_not_at_all(decided, cli):
    cli("annotators merge w0 --into w1")
    cli("annotators set-kind w2 model")
    assert decided.annotations()["annotator"].tolist() == ["w1"] * 3
    listed = cli("annotators list --json").json["annotators"]
    assert [(a["name"], a["kind"], a["annotations"]) for a in listed] == [
        ("w1", "expert", 6),
        ("w2", "model", 3),
    ]
    assert "excluded or a model" in cli("annotators merge w1 w2", code=1).err


def test_one_name_where_several_may_stand_is_not_its_characters(corpus, write):
    assert corpus.layers.add("topic", "label", labels="sport").labels == ("sport",)
    corpus.imports.checks(write("c.csv", "item,label\nc,sport\n"))
    corpus.imports.annotations(write("a.csv", "item,annotator,label\nc,w,sport\n"), round="main")
    assert corpus.checks.list(rounds="main").checks[0].passed == 1
    corpus.layers.add_label(None, "games")
    assert corpus.layers.merge_labels(None, "games", "sport").layer.labels == ("sport",)
