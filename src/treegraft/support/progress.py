"""Progress on standard error: a bar on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

from treegraft.support.errors import printable

T = TypeVar("T")
Listener = Callable[[str], object]
_Display = tuple[Callable[[int], None], Listener]  # to show a count, and a detail
SECONDS_BETWEEN_LINES = 30
_LISTENER = ContextVar[Listener | None]("listener", default=None)
# The displays on standard error, which all threads share. The last one shows details.
_DISPLAYS: list[Listener] = []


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
    with (_bar if on_terminal else _lines)(what, total) as (show, detail), ExitStack() as stack:
        if not _LISTENER.get():
            _DISPLAYS.append(detail)
            stack.callback(_DISPLAYS.remove, detail)
        count = 0
        for item in items:
            yield item
            show(count := count + (size(item) if size else 1))


def show_detail(message: str) -> None:
    """Say how far one slow item has come, if `track` is showing progress on standard error."""
    for detail in _DISPLAYS[-1:]:
        detail(message)


class _Pace:
    """A forecast of the time left, for items that may come in bursts.

    A recent rate would mislead, so it uses all the time since the first burst. That burst also
    pays for loading, so it gives a forecast only if it was long.
    """

    def __init__(self, total: int | None) -> None:
        self.total, self.done = total, 0
        self.start = self.latest = self._warm_by = time.monotonic()
        self._warm = self.start, 0  # the time and the count after the first burst

    def update(self, count: int) -> None:
        now = time.monotonic()
        if not self.done:
            self._warm_by = now + (now - self.start) / 4  # other threads end theirs soon after
        if now <= self._warm_by:
            self._warm = now, count
        self.latest, self.done = now, count

    def left(self, waited: float = 0) -> str:
        """Return the time left, `waited` seconds after the latest item, or "" if it is unknown."""
        since, before = self._warm
        if not (self.total and self.done):
            return ""
        if self.done < 1.8 * before:  # the second burst is yet to come
            if self.latest - self.start < SECONDS_BETWEEN_LINES:
                return ""
            since, before = self.start, 0
        seconds = (self.latest - since) * (self.total - self.done) / (self.done - before)
        return f"about {timedelta(seconds=max(0, round(seconds - waited)))} left"


@contextmanager
def _lines(what: str, total: int | None) -> Iterator[_Display]:
    pace = _Pace(total)
    last = detailed = pace.start

    def show(count: int) -> None:
        """Report progress up to the previous item, since items may come in bursts.

        A line falls due while a burst is awaited, when the one before has been counted whole. If
        there was none before, the line is skipped.
        """
        nonlocal last
        if (now := time.monotonic()) - last > SECONDS_BETWEEN_LINES:
            last = now
            if pace.done:
                whole = f" of {max(total, pace.done):,}" if total else ""
                report(", ".join(filter(None, [f"{pace.done:,}{whole} {what}", pace.left()])))
        pace.update(count)

    def detail(message: str) -> None:
        nonlocal detailed
        if (now := time.monotonic()) - max(pace.latest, detailed) > SECONDS_BETWEEN_LINES:
            detailed = now
            report(message)

    yield show, detail


@contextmanager
def _bar(what: str, total: int | None) -> Iterator[_Display]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, Task
    from rich.text import Text

    class Status(ProgressColumn):
        def render(self, task: Task) -> Text:
            return Text(f"{pace.left(time.monotonic() - pace.latest)}  {task.fields['detail']}")

    pace, console = _Pace(total), Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), "{task.description}", Status()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(what)), total=total, detail="")

        def show(count: int) -> None:
            pace.update(count)
            bar.update(task, completed=count, detail="")

        yield show, lambda message: bar.update(task, detail=message)
