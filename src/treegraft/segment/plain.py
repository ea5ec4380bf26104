"""Plain text as people keep it: running, wrapped, or a sentence a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice, pairwise
from pathlib import Path
from unicodedata import normalize

from treegraft.corpus.conllu import MAX_WORDS, ROW, Sentence
from treegraft.errors import InputError
from treegraft.files import display_name, read_lines
from treegraft.segment.layout import Layout
from treegraft.segment.segmenter import Segmenter
from treegraft.segment.splitting import has_ending
from treegraft.segment.words import Word, sentence_of

LINES_SEEN = 200  # to tell whether a text is wrapped
PARAGRAPH = 20_000  # characters, after which wrapped text is taken in parts
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")


def read_text(path: Path, segmenter: Segmenter, layout: Layout = Layout.AUTO) -> Iterator[Sentence]:
    return cut_lines(read_lines(path), display_name(path), segmenter, layout)


def cut_lines(
    lines: Iterable[str], file: str, segmenter: Segmenter, layout: Layout
) -> Iterator[Sentence]:
    """Stream text as untagged CoNLL-U. Forms are as typed, but cut as they would be in NFC."""
    lines = _checked_lines(lines, file)
    if layout == Layout.AUTO:
        first = list(islice(lines, LINES_SEEN))
        layout = Layout.WRAPPED if _is_wrapped(first, segmenter) else Layout.PARAGRAPHS
        lines = chain(first, lines)
    names = count(1)
    for number, typed in _unwrapped(lines) if layout == Layout.WRAPPED else enumerate(lines, 1):
        text, characters = normalize("NFC", typed), iter(typed.replace(" ", ""))
        for words in segmenter.segment(text, one_sentence=layout == Layout.SENTENCES):
            if text != typed:
                words = (_as_typed(word, characters) for word in words)
            yield sentence_of(words, next(names), file, number)


def _checked_lines(lines: Iterable[str], file: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if ROW.fullmatch(line):
            raise InputError(f"{file}:{number}: this is CoNLL-U, not plain text")
        if "\0" in line:
            raise InputError(f"{file}:{number}: this is not text; save it as UTF-8")
        yield " ".join(CONTROL.sub(" ", line).split())


def _is_wrapped(lines: Sequence[str], segmenter: Segmenter) -> bool:
    """Whether many lines break off, while sentences end inside them."""
    lines = [normalize("NFC", line[:1000]) for line in lines]
    broken = sum(bool(a and b) and not has_ending(a) for a, b in pairwise(lines))
    inner = sum(len(list(segmenter.segment(line))) > 1 for line in lines)
    lower = sum(bool(a) and not has_ending(a) and b[:1].islower() for a, b in pairwise(lines))
    filled, ended = sum(map(bool, lines)), sum(map(has_ending, lines))
    return 3 * broken >= filled and (5 * inner >= broken or 5 * min(lower, ended) >= broken)


def _unwrapped(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Paragraphs, with the numbers of their first lines."""
    paragraph: list[str] = []
    size = 0
    for number, line in enumerate(chain(lines, [""]), 1):
        paragraph.append(line)
        size += len(line)
        if not line or size > (PARAGRAPH if has_ending(line) else 50 * MAX_WORDS):
            yield number - len(paragraph) + 1, " ".join(paragraph).strip()
            paragraph, size = [], 0


def _as_typed(word: Word, characters: Iterator[str]) -> Word:
    """The next so many `characters` as make up this word."""
    form, left = "", len(normalize("NFD", word.form))
    while left > 0:
        form += (character := next(characters))
        left -= len(normalize("NFD", character))
    return word._replace(form=form)
