"""Progress on standard error: a bar on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str], object]
SECONDS_BETWEEN_LINES = 30
_LISTENER = ContextVar[Listener | None]("listener", default=None)


def report(message: str) -> None:
    if listener := _LISTENER.get():
        listener(message)
    else:
        print(message, file=sys.stderr, flush=True)


def unused_warning(where: str, names: Collection[str], why: str = "") -> str:
    verb = "reaches" if len(names) == 1 else "reach"
    return f"warning: {where}: {', '.join(sorted(names))} {verb} no job{why}"


def warn_of_unused(where: str, names: Collection[str]) -> None:
    if names:
        report(unused_warning(where, names))


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    """Send this thread's messages to `listener`, if one is given, in place of standard error."""
    token = _LISTENER.set(listener or _LISTENER.get())
    try:
        yield
    finally:
        _LISTENER.reset(token)


def track(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """Count `items` as they go by; `what` names them, as in "sentences parsed"."""
    if not _LISTENER.get() and sys.stderr.isatty() and not sys.stdout.isatty():
        yield from _bar(items, what, total)
        return
    last = time.monotonic()
    for count, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last > SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            report(f"{count:,} {what}" if total is None else f"{count:,} of {total:,} {what}")


def _bar(items: Iterable[T], what: str, total: int | None) -> Iterator[T]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = BarColumn(), MofNCompleteColumn(), what, TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total=total)
