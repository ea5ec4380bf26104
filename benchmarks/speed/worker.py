"""One side of a race, in a process of its own. It runs once for each line on standard input.

SuPar's environment imports this too, so it needs only the standard library.
"""

import json
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

Run = dict[str, float]
MBERT = "google-bert/bert-base-multilingual-cased"
TRAIN_BATCH_WORDS = 500  # about the paper's 32 sentences


@dataclass(frozen=True)
class Job:
    folder: Path  # holds train.conllu and dev.conllu, and the models
    device: str
    variant: str  # a system to train, or a precision to parse in


def timed(work: Callable[[], object]) -> Run:
    start = time.perf_counter()
    work()
    return {"seconds": time.perf_counter() - start}


def peak_mb(who: resource.struct_rusage) -> float:
    return who.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def serve(*tasks: Callable[[Job], Iterator[Run]]) -> None:
    name, folder, device, variant = sys.argv[1:]
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints
    runs = next(task for task in tasks if task.__name__ == name)(Job(Path(folder), device, variant))
    for _, run in zip(sys.stdin, runs, strict=False):
        peak = peak_mb(resource.getrusage(resource.RUSAGE_SELF))
        print(json.dumps(run | {"peak_mb": peak}), file=answers, flush=True)
