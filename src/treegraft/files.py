"""Reading text by lines, and writing so that only whole results get their name."""

import bz2
import gzip
import json
import lzma
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any
from uuid import uuid4

from treegraft.errors import InputError

STDIN = Path("-")
MAX_LINE = 16_000_000  # bytes
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def display_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def at_home(path: Path | str) -> Path:
    """With `~` expanded. An unknown user's stays as it is, and so is reported as missing."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_lines(path: Path) -> Iterator[str]:
    """Stream a UTF-8 file, plain or compressed. Only a newline ends a line."""
    name = display_name(path)
    opener = OPENERS.get(path.suffix, open)
    number = 0
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else opener(path, "rb") as file:
            while line := file.readline(MAX_LINE + 1):
                number += 1
                if number == 1 and not line.endswith(b"\n") and b"\r" in line.rstrip():
                    raise InputError(f"{name}: lines end in a bare CR; save them with LF or CRLF")
                if len(line) > MAX_LINE:
                    raise InputError(f"{name}:{number}: this line is over the limit of 16 MB")
                yield line.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError(f"{name}:{number}: this is not UTF-8; save the file as UTF-8") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name}: cannot be read: {cause}") from None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a temporary name for a new file or folder, which becomes `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid4().hex[:8]}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_json(path: Path, value: object) -> None:
    write_lines(path, [json.dumps(value, ensure_ascii=False, indent=1)])


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def require_new(output: Path) -> None:
    """For a folder that a command is to make."""
    if output.exists() and (output.is_file() or any(output.iterdir()) or output.samefile(".")):
        raise InputError(f"{output}: exists already; remove it, or choose another --output")
