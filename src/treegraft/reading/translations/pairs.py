"""Reading the pairs of a translation, from two files or folders, or from one file with both."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from treegraft.corpus.sentence import Sentence
from treegraft.corpus.surface import text_of, translations_of
from treegraft.corpus.text import clean
from treegraft.reading.formats import format_of, read
from treegraft.reading.plain_text import TEXT
from treegraft.reading.source import ReadOptions, Source, without_fences
from treegraft.reading.translations import verses
from treegraft.reading.translations.columns import column_pairs, is_columns
from treegraft.reading.translations.matching import Pair, matching
from treegraft.reading.translations.tmx import is_tmx, tmx_pairs
from treegraft.reading.translations.verses import RANGE, Verses
from treegraft.support.errors import InputError
from treegraft.support.files import display_name, read_lines

Row = tuple[str, str, str]  # a place and two texts, of which either may be empty or `RANGE`
REFERENCES = "vref.txt"  # eBible's list of the verse on each line


def read_pairs(files: Sequence[Path], language: str) -> list[Pair]:
    """Read one file with both sides, or `language`'s side and then the other.

    A pair with an empty side is left out. Sides that do not match raise `InputError`.
    """
    name = " and ".join(map(display_name, files))
    rows = _of_one(files[0], language) if len(set(files)) == 1 else _of_two(*files)
    pairs = list(_joined(rows))
    if not pairs:
        raise InputError(f"{name}: found no line or verse with a text on both sides")
    return matching(pairs, name)


def free_translations(sentences: Iterable[Sentence]) -> Iterator[Pair]:
    """Yield each sentence that has a translation, such as `# text_en`, with the first of them."""
    for sentence in sentences:
        if other := clean(next(iter(translations_of(sentence)), "")):
            yield Pair(f"line {sentence.first_line}", clean(text_of(sentence)), other)


def _joined(rows: Iterable[Row]) -> Iterator[Pair]:
    """Join the verses that either side has merged, and yield those that both sides have whole."""
    groups: list[list[Row]] = []
    for place, own, other in rows:
        row = place, clean(own), clean(other)
        if groups and RANGE in row:
            groups[-1].append(row)
        else:
            groups.append([row])
    for group in groups:
        places, *sides = zip(*group, strict=True)
        if all(all(side) and side[0] != RANGE for side in sides):
            yield Pair(places[0], *(" ".join(t for t in side if t != RANGE) for side in sides))


def _of_two(own: Path, other: Path) -> Iterable[Row]:
    first, second = _side(own), _side(other)
    if isinstance(first, dict) or isinstance(second, dict):
        return verses.side_by_side(_as_verses(first, own), _as_verses(second, other))
    if any(map(str.strip, [*first[len(second) :], *second[len(first) :]])):
        raise InputError(
            f"{display_name(own)} has {len(first):,} lines, and {display_name(other)} has "
            f"{len(second):,}; each line must translate the same line of the other file"
        )
    both = zip(first, second, strict=False)
    return ((f"line {number}", *texts) for number, texts in enumerate(both, 1))


def _side(path: Path) -> Verses | list[str]:
    if path.is_dir():
        return verses.usfm_folder(path)
    lines = without_fences(Source.open(path).lines())
    if verses.is_usfm(lines):
        return verses.usfm(lines)
    return verses.referenced(lines, display_name(path)) if verses.has_references(lines) else lines


def _as_verses(side: Verses | list[str], path: Path) -> Verses:
    if isinstance(side, dict):
        return side
    listed = path.with_name(REFERENCES)
    references = list(read_lines(listed)) if listed.is_file() else []
    if len(references) != len(side):
        raise InputError(
            f"{display_name(path)}: the other side has verses, but these lines name none; put a "
            f"{REFERENCES} beside this file, with a reference for each of its {len(side):,} lines"
        )
    lines = map(" ".join, zip(references, side, strict=True))
    return verses.referenced(lines, display_name(listed))


def _of_one(path: Path, language: str) -> Iterable[Row]:
    source = Source.open(path)
    if is_tmx(source.head):
        return tmx_pairs(list(source.lines()), source.name, language)
    if not is_columns(source) and format_of(source, ReadOptions()) is not TEXT:
        return free_translations(read(source))
    return column_pairs(source, language)
