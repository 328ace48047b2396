"""Running one side of a job in a process of its own, and what it cost."""

import json
import os
import subprocess
import sys
import time
import warnings
from typing import NamedTuple


class Cost(NamedTuple):
    """CPU seconds, the process's peak memory in MB, and what it gave."""

    seconds: float
    megabytes: float
    result: object


def command(*arguments: object) -> Cost:
    """A whole Python process, start-up included. Its result is what it printed."""
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: python {' '.join(map(str, arguments))}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(usage.ru_utime + usage.ru_stime, peak, printed)


def corpusmith(*arguments: object) -> Cost:
    return command("-m", "corpusmith", *arguments)


def call(job: str, side: str) -> Cost:
    """A library job, without making its data: the best of as many as five runs in five seconds."""
    whole = command("-m", __name__, job, side)
    seconds, result = json.loads(whole.result.splitlines()[-1])
    return Cost(seconds, whole.megabytes, result)


def _time(job: str, side: str) -> None:
    from benchmarks.speed import library_jobs

    warnings.simplefilter("ignore")
    work, times = getattr(library_jobs, job)(side == "ours"), []
    while len(times) < 5 and sum(times) < 5:
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    print(json.dumps([min(times), [float(number) for number in result]]))


if __name__ == "__main__":
    _time(*sys.argv[1:])
