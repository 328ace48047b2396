"""What someone would write instead of running corpusmith. Each imports only what it needs."""

import sys


def load(file: str, store: str) -> None:
    import sqlite3

    import pandas as pd

    with sqlite3.connect(store) as database:
        database.executescript(
            "CREATE TABLE answers (item TEXT, annotator TEXT, label TEXT);"
            "CREATE UNIQUE INDEX once ON answers (item, annotator);"
            "CREATE INDEX by_annotator ON answers (annotator);"
        )
        pd.read_csv(file, dtype=str).to_sql("answers", database, if_exists="append", index=False)


def agreement(store: str) -> None:
    import sqlite3

    import krippendorff
    import numpy as np
    import pandas as pd

    frame = pd.read_sql("SELECT item, annotator, label FROM answers", sqlite3.connect(store))
    (item, items), (label, labels) = (pd.factorize(frame[name]) for name in ("item", "label"))
    counts = np.bincount(item * len(labels) + label, minlength=len(items) * len(labels))
    table = counts.reshape(len(items), -1)
    print(krippendorff.alpha(value_counts=table, level_of_measurement="nominal"))


def one_command(*arguments: str) -> None:
    import typer

    def greet(name: str) -> None:
        """Say hello."""

    app = typer.Typer()
    app.command()(greet)
    app(arguments)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
