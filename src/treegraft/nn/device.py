"""Where networks run, and how to keep a GPU from waiting for the host."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import TypeVar

import torch

from treegraft.errors import InputError, suggest
from treegraft.locks import any_of

DEVICES = ("auto", "cpu", "cuda")
MAX_JOBS_PER_GPU = 16
Item = TypeVar("Item")
Made = TypeVar("Made")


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
    """Make a visible GPU the current one: a free one if there is any, or else one with few jobs."""
    if not torch.cuda.is_available():
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", "unset")
        raise InputError(
            f"this job was given a GPU (CUDA_VISIBLE_DEVICES is {visible}), but torch "
            f"{torch.__version__} cannot use CUDA; install a CUDA build, or ask for no GPU"
        )
    # By UUID, since a scheduler numbers each job's GPUs from 0.
    gpus = [torch.cuda.get_device_properties(n).uuid for n in range(torch.cuda.device_count())]
    places = [locks / f"{gpu}.{place}.lock" for place in range(MAX_JOBS_PER_GPU) for gpu in gpus]
    with any_of(places) as index:
        torch.cuda.set_device(index % len(gpus))
        yield


def send(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """A copy from the host that does not wait for the GPU's earlier work."""
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def prefetch(
    make: Callable[[Item], Made], items: Iterable[Item], device: torch.device
) -> Iterator[Made]:
    """`map(make, items)`. For a GPU, a thread makes the next while the caller uses one."""
    if device.type != "cuda":
        yield from map(make, items)
        return
    with ThreadPoolExecutor(1, initializer=torch.cuda.set_device, initargs=(device,)) as pool:
        for current, _ in pairwise(chain((pool.submit(make, item) for item in items), [None])):
            assert current
            yield current.result()
