"""Stopping training and taking it up again, with the same result as an unbroken run."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from treegraft.files import atomic
from treegraft.progress import report

FORMAT_VERSION = 1
STOPS = signal.SIGINT, signal.SIGTERM


def save_state(path: Path, state: dict[str, Any]) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        try:
            torch.save(state | {"format_version": FORMAT_VERSION}, file)
        except RuntimeError as error:  # torch's wrapping of a failed write
            raise OSError(f"{path}: cannot be written; is the disk full?") from error


def load_state(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        state = torch.load(path, "cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, UnpicklingError):  # a node died before it was on disk
        report(f"{path} is damaged; training from the start")
        return None
    if state.get("format_version") != FORMAT_VERSION:
        report(f"{path} has another format; training from the start")
        return None
    return state


@contextmanager
def deferred_stop() -> Iterator[threading.Event]:
    """Let Ctrl-C or SIGTERM, a scheduler's warning, set an event in place of ending the process."""
    received = threading.Event()
    previous = {s: signal.signal(s, lambda *_: received.set()) for s in STOPS}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
