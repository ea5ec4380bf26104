"""One side of a race, in a process of its own. It runs once for each line on standard input.

The peers' environment imports this too, so it needs only the standard library.
"""

import json
import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Run = dict[str, float]
MBERT = "google-bert/bert-base-multilingual-cased"
XLMR = "FacebookAI/xlm-roberta-base"
TRAIN_BATCH_WORDS = 500  # about the paper's 32 sentences


@dataclass(frozen=True)
class Job:
    folder: Path  # holds the data and the models
    system: str
    device: str
    variant: str  # a system to train, or a precision to parse in


def timed(work: Callable[[], object]) -> Run:
    start = time.perf_counter()
    work()
    return {"seconds": time.perf_counter() - start}


def peak_mb() -> float:
    """On Linux. `getrusage` would count the parent's peak too."""
    status = Path("/proc/self/status")
    peaks = re.findall(r"VmHWM:\s*(\d+)", status.read_text() if status.exists() else "")
    return int(peaks[0]) * 1024 / 1e6 if peaks else math.nan


class Stopwatch:
    """Calls a function, and adds up the time that it takes."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.seconds = function, 0.0

    def __call__(self, *arguments: Any) -> Any:
        start = time.perf_counter()
        result = self.function(*arguments)
        self.seconds += time.perf_counter() - start
        return result


def serve(*tasks: Callable[[Job], Iterator[Run]]) -> None:
    """The first whose name begins that of the task asked for."""
    name, folder, system, device, variant = sys.argv[1:]
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints
    task = next(task for task in tasks if name.startswith(task.__name__))
    runs = task(Job(Path(folder), system, device, variant))
    print("{}", file=answers, flush=True)  # ready
    for _, run in zip(sys.stdin, runs, strict=False):
        print(json.dumps(run | {"peak_mb": peak_mb()}), file=answers, flush=True)
