"""Where networks run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from treegraft.errors import InputError, suggest
from treegraft.locks import any_of

DEVICES = ("auto", "cpu", "cuda")


def choose_device(name: str = "auto") -> torch.device:
    if name not in DEVICES:
        raise InputError(f"unknown device '{name}'; {suggest(name, DEVICES)}")
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise InputError("CUDA was asked for, but this build of torch finds no usable GPU")
    return torch.device("cpu")


@contextmanager
def claim_gpu(locks: Path) -> Iterator[None]:
    """Make a visible GPU that no other job holds the current one."""
    if not torch.cuda.is_available():
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", "unset")
        raise InputError(
            f"this job was given a GPU (CUDA_VISIBLE_DEVICES is {visible}), but torch "
            f"{torch.__version__} cannot use CUDA; install a CUDA build, or ask for no GPU"
        )
    # By UUID, since a scheduler numbers each job's GPUs from 0.
    gpus = [torch.cuda.get_device_properties(n).uuid for n in range(torch.cuda.device_count())]
    with any_of([locks / f"{gpu}.lock" for gpu in gpus]) as index:
        torch.cuda.set_device(index)
        yield
