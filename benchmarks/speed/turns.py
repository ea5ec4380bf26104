"""Sides that take turns, each in a process of its own."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import torch

from treegraft.model.nn.precision import check_precision
from treegraft.support.errors import InputError
from treegraft.support.memory import MMAP_THRESHOLD, TRIM_THRESHOLD
from treegraft.support.progress import report

RIVAL = "supar"
IN_PEERS_ENVIRONMENT = RIVAL, "onnxruntime"


class Side(NamedTuple):
    task: str
    system: str
    variant: str


PRODUCT = Side("product", "treegraft", "float32")


def can_run(side: Side, options: argparse.Namespace) -> bool:
    try:
        if side.variant in ("bfloat16", "int8"):
            check_precision(side.variant, torch.device(options.device))
    except InputError as error:
        report(f"no {side.task}: {error}")
        return False
    return side.system == "treegraft" or bool(options.peers)


def in_turns(
    sides: Sequence[Side], turns: int, options: argparse.Namespace, folder: Path
) -> list[dict[str, Any]]:
    """Each side's runs. Only one process works at a time."""
    environment = os.environ | {"OMP_NUM_THREADS": str(options.threads)}
    environment["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # SuPar's model, made here, is a pickle
    # For all sides, what treegraft's commands ask of the allocator.
    environment["MALLOC_TRIM_THRESHOLD_"] = str(TRIM_THRESHOLD)
    environment["MALLOC_MMAP_THRESHOLD_"] = str(MMAP_THRESHOLD)
    if options.device == "cpu":
        environment["CUDA_VISIBLE_DEVICES"] = ""
    runs = []
    with ExitStack() as stack, (options.output.with_suffix(".log")).open("a") as log:
        workers = {}
        for side in sides:
            python = options.peers if side.system in IN_PEERS_ENVIRONMENT else sys.executable
            script = Path(__file__).with_name(f"run_{side.system}.py")
            command = [python, script, side.task, folder, side.system, options.device]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            process = subprocess.Popen([*command, side.variant], env=environment, **pipes)
            workers[side] = stack.enter_context(process)
        for turn in range(-1, turns):  # the first answer says that a worker is ready
            for side, worker in workers.items():
                assert worker.stdin and worker.stdout
                if turn >= 0:
                    os.write(worker.stdin.fileno(), b"\n")
                if not (line := worker.stdout.readline()):
                    raise InputError(f"{side.task} by {side.system} failed; see {log.name}")
                if run := json.loads(line):
                    runs.append(side._asdict() | {"turn": turn} | run)
                    report(f"{side.task} by {side.system}: {run}")
    return runs


def medians(
    sides: Sequence[Side], turns: int, options: argparse.Namespace, folder: Path
) -> pd.DataFrame:
    """A row for each side, from its runs after the first."""
    runs = pd.DataFrame(in_turns([*sides, PRODUCT], turns, options, folder)).query("turn > 0")
    table = runs.groupby(list(Side._fields), sort=False).median().reset_index()
    table["product_gflops"] = table.pop("flops").max() / 1e9
    return table[table.task != PRODUCT.task].copy()
