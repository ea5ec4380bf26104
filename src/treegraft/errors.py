"""The errors that users are meant to see."""

import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A file, setting or model is wrong. The message says where, why and what to do."""


class Stopped(Exception):
    """Work ended because the caller's `stop` asked for it. The same call goes on from there."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: its closest match, or else all the choices."""
    names = sorted(known)
    if close := get_close_matches(word, names, n=1):
        return f"did you mean '{close[0]}'?"
    return f"choose from {', '.join(names)}"


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End a program with one line, not a traceback, when its input or its disk is at fault."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(1) from None


def require(key: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{key}: '{name}' is not defined; {suggest(name, known)}")
