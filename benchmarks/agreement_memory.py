"""Peak memory and time of α with its interval on one million continuous values.

    python -m benchmarks.agreement_memory

Each case runs in a process of its own, and the peak includes Python, pandas and the frame.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from corpusmith import agreement

VALUES = 1_000_000
LIMIT_MB = 1000


def run(scale: str, answers: int) -> tuple[float, float, float]:
    rng, items = np.random.default_rng(0), VALUES // answers
    item = np.repeat(np.arange(items), answers)
    frame = pd.DataFrame(
        {
            "item": [f"item{number}" for number in item],
            "annotator": [f"rater{row % answers}" for row in range(len(item))],
            "label": 10 + 0.8 * rng.normal(size=items)[item] + 0.6 * rng.normal(size=len(item)),
        }
    )
    start = time.process_time()
    value = agreement.alpha(frame, scale=scale).value
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return value, time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


if __name__ == "__main__":
    print(f"{'scale':10}{'answers per item':>17}{'α':>8}{'CPU s':>8}{'peak MB':>9}")
    peaks = []
    for case in (("interval", 5), ("interval", 2), ("ratio", 5)):
        with ProcessPoolExecutor(1) as pool:
            value, seconds, peak = pool.submit(run, *case).result()
        peaks.append(peak)
        print(f"{case[0]:10}{case[1]:17}{value:8.4f}{seconds:8.1f}{peak:9.0f}")
    raise SystemExit(max(peaks) >= LIMIT_MB)
