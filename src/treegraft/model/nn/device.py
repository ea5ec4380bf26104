"""Choosing a device, and keeping a GPU from waiting for the host."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import TypeVar

import torch

from treegraft.support.errors import InputError, suggest
from treegraft.support.locks import any_of
from treegraft.support.progress import report

DEVICES = ("auto", "cpu", "cuda", "mps")
MAX_JOBS_PER_GPU = 16
BYTES_PER_JOB = 6 << 30  # of a GPU's memory; a guess, with room to tune a base transformer
OLDEST_DRIVERS = {"12": 525, "13": 580}  # of NVIDIA's, for each major version of CUDA
Item = TypeVar("Item")
Made = TypeVar("Made")


def _has_kernels(gpu: int) -> bool:
    """Return whether this build of torch has kernels that run on the GPU.

    Machine code serves later GPUs of its own generation, and PTX all later ones.
    """
    built = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    own = torch.cuda.get_device_capability(gpu)
    return not built or any(  # a build for AMD's GPUs lists none
        (int(major), int(minor)) <= own and (kind == "compute" or int(major) == own[0])
        for kind, major, minor in built
    )


def usable_gpus() -> list[int]:
    visible = range(torch.cuda.device_count()) if torch.cuda.is_available() else ()
    return list(filter(_has_kernels, visible))


def _driver_version() -> int | None:
    """Return the major version of NVIDIA's driver, or None if no driver answers."""
    if not shutil.which("nvidia-smi"):
        return None
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    major = answer.partition(".")[0]
    return int(major) if major.isdecimal() else None


def _oldest_driver() -> int:
    """Return the oldest driver that this build of torch can use, or 0 if that is unknown."""
    return OLDEST_DRIVERS.get(str(torch.version.cuda).partition(".")[0], 0)


def _is_driver_too_old() -> bool:
    if not _oldest_driver() or os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return False
    driver = _driver_version()
    return driver is not None and driver < _oldest_driver()


def why_no_gpu() -> str:
    """Name the reason why `usable_gpus` is empty, with the remedy where there is one."""
    build, visible = f"torch {torch.__version__}", os.environ.get("CUDA_VISIBLE_DEVICES")
    if torch.cuda.is_available():
        name = torch.cuda.get_device_name(0)
        return f"{build} has no kernels for the {name}; install a build that supports this GPU"
    driver = _driver_version()
    if driver is None:
        return "this machine has no NVIDIA GPU with a working driver (nvidia-smi finds none)"
    if not torch.version.cuda:
        return f"{build} was built without CUDA; install a CUDA build"
    if driver < _oldest_driver():
        remedy = "update the driver"
        if driver >= OLDEST_DRIVERS["12"]:
            remedy += ", or install torch's build for CUDA 12.6"
        return (
            f"NVIDIA's driver is version {driver}, and {build}, built for CUDA "
            f"{torch.version.cuda}, needs {_oldest_driver()} or later; {remedy}"
        )
    if visible is not None:
        return (
            f"CUDA_VISIBLE_DEVICES is '{visible}', and CUDA finds no GPU with that number or name"
        )
    return f"{build} cannot start CUDA, although NVIDIA's driver {driver} suits it"


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """Resolve a device's name. `auto` is a usable CUDA device, or else the CPU; never `mps`."""
    name, _, number = str(name).partition(":")
    if name not in DEVICES:
        raise InputError(f"unknown device '{name}'; {suggest(name, DEVICES)}")
    if name == "mps":
        if not torch.backends.mps.is_available():
            raise InputError(f"mps was asked for, but torch {torch.__version__} cannot use it here")
        return torch.device("mps")
    if name != "cpu" and (gpus := usable_gpus()):
        if number and not (gpus := [gpu for gpu in gpus if str(gpu) == number]):
            raise InputError(f"there is no usable GPU {number}")
        if torch.cuda.current_device() not in gpus:
            torch.cuda.set_device(gpus[0])
        # cuDNN's attention builds a plan for each shape, and nearly every batch has a new one.
        torch.backends.cuda.enable_cudnn_sdp(False)
        return torch.device("cuda")
    if name == "cuda":
        raise InputError(f"CUDA was asked for, but {why_no_gpu()}")
    if name == "auto" and (torch.cuda.is_available() or _is_driver_too_old()):
        report(f"warning: using the CPU, as {why_no_gpu()}")
    return torch.device("cpu")


@contextmanager
def claim_gpu(locks: Path, given: bool = True) -> Iterator[bool]:
    """Make a usable GPU the current one: a free one if there is any, or else one with few jobs.

    Yields whether the job has a GPU. A job that was not `given` a GPU runs without one if none is
    usable, and waits while all are full.
    """
    if not (gpus := usable_gpus()):
        if given:
            visible = os.environ.get("CUDA_VISIBLE_DEVICES", "unset")
            raise InputError(
                f"this job was given a GPU (CUDA_VISIBLE_DEVICES is {visible}), but {why_no_gpu()}"
            )
        yield False
        return
    cards = {gpu: torch.cuda.get_device_properties(gpu) for gpu in gpus}
    places = [
        (gpu, locks / f"{card.uuid}.{place}.lock")  # a scheduler numbers each job's GPUs from 0
        for place in range(MAX_JOBS_PER_GPU)
        for gpu, card in cards.items()
        if given or place < max(1, card.total_memory // BYTES_PER_JOB)
    ]
    with any_of([lock for _, lock in places]) as index:
        torch.cuda.set_device(places[index][0])
        yield True


def send(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Copy a host tensor to the device without waiting for the GPU's earlier work."""
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def prefetch(
    make: Callable[[Item], Made], items: Iterable[Item], device: torch.device
) -> Iterator[Made]:
    """Yield `map(make, items)`. For CUDA, a thread makes the next result while one is in use."""
    if device.type != "cuda":
        yield from map(make, items)
        return
    with ThreadPoolExecutor(1, initializer=torch.cuda.set_device, initargs=(device,)) as pool:
        for current, _ in pairwise(chain((pool.submit(make, item) for item in items), [None])):
            assert current
            yield current.result()
