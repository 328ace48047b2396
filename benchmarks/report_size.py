"""How large the report is with 200,000 items.   python -m benchmarks.report_size"""

import sys
import tempfile
from pathlib import Path

from benchmarks.speed.crowds import crowd
from benchmarks.speed.measuring import corpusmith

LIMIT = 5_000_000


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        answers, page = Path(folder) / "answers.csv", Path(folder) / "report.html"
        frame = crowd(200_000, 500)
        frame.assign(text="The text of " + frame["item"]).to_csv(answers, index=False)
        for step in (
            ["import", "annotations", answers],
            ["adjudicate"],
            ["split", "create", "main", "--stratify", "label"],
            ["report", page],
        ):
            cost = corpusmith(*step, "--db", Path(folder) / "corpus.db")
        size = page.stat().st_size
    print(f"200,000 items, 500 annotators: {size / 1e6:.2f} MB, in {cost.seconds:.0f} CPU seconds")
    return size >= LIMIT


if __name__ == "__main__":
    sys.exit(main())
