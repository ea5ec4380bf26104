"""What a format's reader is given: the lines of a file, and the user's options."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from treegraft.corpus.sentence import Sentence
from treegraft.reading.documents import refuse_document
from treegraft.segmentation.layout import Layout
from treegraft.segmentation.segmenter import Segmenter
from treegraft.support.errors import InputError
from treegraft.support.files import MAX_LINE, OPENERS, display_name, read_lines

HEAD_LINES, HEAD_WIDTH = 200, 2000  # of a file, by which its format is recognised
# The characters and lines of a file that is held whole. Unpacking is slow, so such files get less.
MAX_HELD, MAX_UNPACKED = (250_000_000, 5_000_000), (25_000_000, 500_000)
FENCE = re.compile(r"\s*```\w*\s*")


def first_lines(lines: Iterator[str]) -> list[str]:
    """Take `HEAD_LINES` lines, or fewer if they are very long."""
    first, size = [], 0
    for line in islice(lines, HEAD_LINES):
        first.append(line)
        size += len(line)
        if size > MAX_LINE:
            break
    return first


def without_fences(lines: Iterable[str]) -> list[str]:
    """Return the lines with Markdown's code fences blanked. They come along with a pasted table."""
    return ["" if "```" in line and FENCE.fullmatch(line) else line for line in lines]


def held_whole(lines: Iterable[str], file: str) -> list[str]:
    """Return all the lines, for a format that cannot be streamed. Too many raise `InputError`."""
    is_packed = file.endswith(tuple(OPENERS))
    most_characters, most_lines = MAX_UNPACKED if is_packed else MAX_HELD
    held, size = [], 0
    for number, line in enumerate(lines, 1):
        size += len(line)
        if size > most_characters or number > most_lines:
            remedy = "unpack it first" if is_packed else "export it in parts"
            raise InputError(
                f"{file}: this is over the limit of {most_characters:,} characters or "
                f"{most_lines:,} lines; {remedy}"
            )
        if "\0" in line:
            raise InputError(f"{file}:{number}: this is not text; save it as UTF-8")
        held.append(line)
    return without_fences(held)


class Source:
    """A file or a stream, whose first lines can be looked at before it is read, once."""

    def __init__(self, lines: Iterable[str], name: str, path: Path | None = None) -> None:
        self.name, self.path = name, path
        self._rest = iter(lines)
        self._first = first_lines(self._rest)
        self.head = [line[:HEAD_WIDTH] for line in self._first]

    @classmethod
    def open(cls, path: Path) -> "Source":
        """Open a UTF-8 file, plain or compressed. `-` is standard input."""
        refuse_document(path)
        return cls(read_lines(path), display_name(path), path)

    @classmethod
    def of(cls, text: str, name: str = "text") -> "Source":
        return cls(re.split(r"\n|\r(?!\n)", text), name)

    @property
    def suffix(self) -> str:
        """The file's extension in lower case, such as `.eaf`, under that of any compression."""
        suffixes = [s.lower() for s in self.path.suffixes if s not in OPENERS] if self.path else []
        return suffixes[-1] if suffixes else ""

    def lines(self) -> Iterator[str]:
        return chain(self._first, self._rest)


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # by default, the first of `FORMATS` that recognises the file
    otherwise: str = "text"  # the format of a file that none recognises
    word_characters: str = ""  # that belong to words, beside letters, digits and marks
    to_learn: bool = False  # leave out starred examples, and long stretches without sentence marks

    # For CoNLL-U.
    checked: bool = False  # a person has checked all of it, whatever is marked as a guess
    skip: Callable[[list[str], InputError], object] | None = None  # takes malformed sentences
    if_plain_text: str = "name it *.txt"  # the advice if it has no tabs

    # For interlinear text.
    tiers: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by role
    tags: Mapping[str, str] = field(default_factory=dict)  # the UPOS of the file's own

    # For plain text. `TextReader` explains them.
    segmenter: Segmenter | None = None  # by default, rules alone
    layout: Layout = Layout.AUTO
    offsets: bool = False
    named: bool = True


class Format(NamedTuple):
    """A kind of file that holds sentences."""

    name: str  # as given to --format
    recognises: Callable[[Source], bool]  # from `head` and `suffix` alone
    read: Callable[[Source, ReadOptions], Iterable[Sentence]]
    glossed: bool = False  # whether its words have glosses as a rule
    # Whether a file that no format recognises may be of this one, so that the user must say.
    resembles: Callable[[Source], bool] = lambda source: False
