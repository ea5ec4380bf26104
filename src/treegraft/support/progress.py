"""Progress on standard error: a bar on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

from treegraft.support.errors import printable

T = TypeVar("T")
Listener = Callable[[str], object]
SECONDS_BETWEEN_LINES = 30
_LISTENER = ContextVar[Listener | None]("listener", default=None)


def report(message: str) -> None:
    if listener := _LISTENER.get():
        listener(message)
    else:
        print(printable(message), file=sys.stderr, flush=True)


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


def track(
    items: Iterable[T], what: str, total: int | None = None, size: Callable[[T], int] | None = None
) -> Iterator[T]:
    """Yield `items`, and report their count so far, or the sum of their `size`.

    `what` names the unit, in the plural.
    """
    on_terminal = not _LISTENER.get() and sys.stderr.isatty() and not sys.stdout.isatty()
    with (_bar if on_terminal else _lines)(what, total) as show:
        count = 0
        for item in items:
            yield item
            show(count := count + (size(item) if size else 1))


@contextmanager
def _lines(what: str, total: int | None) -> Iterator[Callable[[int], None]]:
    start = last = latest = time.monotonic()
    done = 0

    def show(count: int) -> None:
        """Report progress up to the previous item, since items may come in bursts.

        A line falls due while a burst is awaited, when the one before has been counted whole. If
        there was none before, the line is skipped.
        """
        nonlocal last, latest, done
        if (now := time.monotonic()) - last > SECONDS_BETWEEN_LINES:
            last, total_ = now, max(total or 0, done)
            if done:
                left = timedelta(seconds=round((latest - start) * (total_ - done) / done))
                rest = f" of {total_:,} {what}, about {left} left" if total else f" {what}"
                report(f"{done:,}{rest}")
        latest, done = now, count

    yield show


@contextmanager
def _bar(what: str, total: int | None) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), "{task.description}", TimeRemainingColumn()
    options = {"transient": True, "redirect_stdout": False, "speed_estimate_period": 600}
    with Progress(*columns, console=Console(stderr=True), **options) as bar:  # type: ignore[arg-type]
        task = bar.add_task(escape(printable(what)), total=total)
        yield lambda count: bar.update(task, completed=count)
