"""Scripture by its references: USFM, and files that start each line with a reference."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from treegraft.corpus.text import clean
from treegraft.support.errors import InputError
from treegraft.support.files import display_name, read_lines
from treegraft.support.progress import report

RANGE = "<range>"  # as eBible writes a verse that is merged into the one before it
USFM_SUFFIXES = ".usfm", ".sfm", ".ptx"
REFERENCE = re.compile(r"(\w{3}) (\d{1,3}):(\d{1,3})(?:-(\d{1,3}))?(?:\s+(.*)|$)")

# Notes, figures and other numberings, from their opening marker to their closing one.
ASIDE = re.compile(r"\\(f|fe|ef|x|ex|fig|va|vp|ca|rq)\s.*?\\\1\*", re.DOTALL)
# Titles, headings and introductions, each up to the next line that starts with a marker or a verse.
HEADING = re.compile(
    r"\\(?:h|toca?|mte?|ms|mr|s|sr|r|d|sp|sd|cl|cp|cd|qa|rem|sts|ide|usfm|i(?!d|t\b)[a-z]+)\d?\b"
    r"(?!\*).*?(?=\n\s*\\|\\[vc]\s|\Z)",
    re.DOTALL,
)
MILESTONE = re.compile(r"\\[\w-]+\s*(?:\|[^\\]*)?\\\*")
ATTRIBUTES_AND_CLOSING = re.compile(r"(?:\|[^\\]*)?\\\+?\w+\*")
OPENING = re.compile(r"\\\+?\w+\s?")
POSITION = re.compile(r"\\(id|c|v)\s+(\S+)")
NUMBERS = re.compile(r"(\d{1,3})[a-z]?(?:\W{1,2}(\d{1,3}))?")


class Verse(NamedTuple):
    book: str
    chapter: int
    number: int

    def __str__(self) -> str:
        return f"{self.book} {self.chapter}:{self.number}"


Verses = dict[Verse, str]


def is_usfm(lines: Sequence[str]) -> bool:
    return next((line for line in lines if line.strip()), "").lstrip().startswith("\\id ")


def has_references(lines: Sequence[str]) -> bool:
    """Whether nearly all lines start with a reference, such as `MAT 1:1`."""
    filled = list(filter(None, map(clean, lines)))
    return sum(bool(REFERENCE.match(line)) for line in filled) > 0.9 * len(filled)


def usfm_folder(folder: Path) -> Verses:
    """Read all the books in a folder."""
    books = sorted(path for path in folder.iterdir() if path.suffix.lower() in USFM_SUFFIXES)
    books = [path for path in books if not path.name.startswith(".")]
    if not books:
        raise InputError(f"{display_name(folder)}: holds no USFM file, named *.usfm or *.SFM")
    return {verse: text for path in books for verse, text in usfm(read_lines(path)).items()}


def usfm(lines: Iterable[str]) -> Verses:
    """Read the verses of USFM, without their markers, notes and headings."""
    text = HEADING.sub("", MILESTONE.sub("", ASIDE.sub("", "\n".join(lines))))
    pieces, book, chapter = POSITION.split(text), "", 0
    verses: Verses = {}
    for marker, value, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        numbers = NUMBERS.match(value)
        if marker == "id":
            book, chapter = value.upper(), 0
        elif marker == "c" and numbers:
            chapter = int(numbers[1])
        elif numbers:
            plain = OPENING.sub("", ATTRIBUTES_AND_CLOSING.sub("", body))
            plain = plain.replace("~", " ").replace("//", " ")
            _add(verses, Verse(book, chapter, int(numbers[1])), numbers[2], plain)
    return verses


def referenced(lines: Iterable[str], file: str) -> Verses:
    """Read lines such as `MAT 1:1 The book of...`, and report any that have no reference."""
    verses: Verses = {}
    unread = []
    for number, line in enumerate(map(clean, lines), 1):
        if found := REFERENCE.match(line):
            first = Verse(found[1].upper(), int(found[2]), int(found[3]))
            _add(verses, first, found[4], found[5] or "")
        elif line:
            unread.append(number)
    if unread:
        report(
            f"warning: {file}:{unread[0]}: left out lines that start with no reference such as "
            f"MAT 1:1: {len(unread):,}"
        )
    return verses


def _add(verses: Verses, first: Verse, last: str | None, text: str) -> None:
    verses[first] = clean(f"{verses.get(first, '')} {text}")
    for number in range(first.number + 1, int(last or 0) + 1):
        verses[first._replace(number=number)] = RANGE


def side_by_side(own: Verses, other: Verses) -> Iterator[tuple[str, str, str]]:
    """Yield each reference of either side, with both texts. A missing verse is empty."""
    books = {book: place for place, book in enumerate(dict.fromkeys(v.book for v in own))}
    shared = (verse for verse in own.keys() | other.keys() if verse.book in books)
    for verse in sorted(shared, key=lambda verse: (books[verse.book], verse)):
        yield str(verse), own.get(verse, ""), other.get(verse, "")
