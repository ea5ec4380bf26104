"""Where networks run."""

import torch

from treegraft.errors import InputError, suggest

DEVICES = ("auto", "cpu", "cuda")


def choose_device(name: str = "auto") -> torch.device:
    if name not in DEVICES:
        raise InputError(f"unknown device '{name}'; {suggest(name, DEVICES)}")
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise InputError("CUDA was asked for, but this build of torch finds no usable GPU")
    return torch.device("cpu")
