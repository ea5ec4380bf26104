"""An interlinear file of any format as sentences, with an account of how it was read."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from treegraft.corpus.glosses import glosses_in
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.text import clean, is_punctuation
from treegraft.reading import tables
from treegraft.reading.interlinear import elan, flex, leipzig, sheets, toolbox
from treegraft.reading.interlinear.morphemes import PAUSE
from treegraft.reading.interlinear.notation import remove_notation
from treegraft.reading.interlinear.phrases import Phrase
from treegraft.reading.interlinear.sentences import sentences_of
from treegraft.reading.interlinear.tags import TagMap
from treegraft.reading.interlinear.tiers import Choices, Tiers
from treegraft.reading.interlinear.tokens import find_segmented, is_unspoken
from treegraft.reading.source import Format, ReadOptions, Source, held_whole, without_fences
from treegraft.support.errors import InputError
from treegraft.support.progress import report

MAX_WARNINGS = 10
HOW_TO_CHANGE = "To change these: treegraft convert --tier ROLE=TIER --tag TAG=UPOS"
BLANK = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\xa0]")  # control characters, and the no-break space
WORD_HYPHEN = "\x1e"  # as Word saves a non-breaking hyphen


Reader = Callable[[Sequence[str], str, Choices], tuple[list[Phrase], Tiers]]


def _read(name: str, reader: Reader, source: Source, options: ReadOptions) -> list[Sentence]:
    lines, file = held_whole(source.lines(), source.name), source.name
    upos_of = TagMap(options.tags)
    phrases, tiers = reader(list(map(_plain, lines)), file, options.tiers)
    for word in (word for phrase in phrases for word in phrase.words):
        word.form = clean(word.form)
    for phrase in phrases:
        remove_notation(phrase)
    find_segmented(phrases, tiers)
    spoken = list(filter(_is_spoken, phrases))
    if not spoken and (
        tiers.names or (reader is toolbox.read_toolbox and any(map(str.strip, lines)))
    ):
        raise InputError(
            f"{file}: found no words; name their tier with convert --tier word=NAME, from: "
            f"{', '.join(tiers.names) or 'none'}"
        )
    _refuse_nonsense(spoken, tiers, file)
    sentences = list(sentences_of(spoken, tiers, upos_of, options.word_characters, file))
    glossed = sum(bool(gloss) for sentence in sentences for gloss in glosses_in(sentence))
    report(
        f"{file}: read as {name}. Sentences: {len(sentences):,}. "
        f"Words: {sum(map(len, sentences)):,}. Glossed: {glossed:,}."
    )
    for line in (*tiers.describe(), *upos_of.describe(), HOW_TO_CHANGE, *_warnings(phrases, file)):
        report(line)
    return sentences


def _plain(line: str) -> str:
    return BLANK.sub(" ", line.replace(WORD_HYPHEN, "-"))


def _refuse_nonsense(phrases: Sequence[Phrase], tiers: Tiers, file: str) -> None:
    """Raise `InputError` if most of what was read as words is numbers or markers."""
    words = (word for phrase in phrases for word in phrase.words if not is_unspoken(word))
    forms = [word.form for word in words if not is_punctuation(word.form)]
    odd = [form for form in forms if form[0] == "\\" or not any(map(str.isalpha, form))]
    if 2 * len(odd) > len(forms):
        raise InputError(
            f"{file}: most words would be numbers or markers, such as '{odd[0][:40]}'; name the "
            f"right --format, or the words' tier with convert --tier word=NAME, from: "
            f"{', '.join(tiers.names)}"
        )


def _is_spoken(phrase: Phrase) -> bool:
    return not all(map(is_unspoken, phrase.words))


def _warnings(phrases: Sequence[Phrase], file: str) -> Iterator[str]:
    if unspoken := sum(is_unspoken(word) for phrase in phrases for word in phrase.words):
        yield f"Zeros, pauses and clause marks, which do not become words: {unspoken:,}."
    if starred := sum(bool(phrase.judgement) for phrase in phrases):
        yield (
            "Starred examples, which are not used for learning or as a source of glosses: "
            f"{starred:,}."
        )
    faults = []
    for phrase in phrases:
        where = f"warning: {file}:{phrase.line}"
        if not _is_spoken(phrase):
            said = {n: v for n, v in phrase.values.items() if not PAUSE.fullmatch(v)}
            if said or not all(PAUSE.fullmatch(word.form) for word in phrase.words):
                shown = "".join(
                    f"; {name} has '{value[:30]}'" for name, value in [*said.items()][:3]
                )
                faults.append(f"{where}: left out a sentence that has no words{shown}")
        elif phrase.unaligned:
            faults.append(
                f"{where}: tier {', '.join(phrase.unaligned)} does not line up with the words, and "
                "is kept in a comment; give it one item for each"
            )
    yield from faults[:MAX_WARNINGS]
    if more := len(faults[MAX_WARNINGS:]):
        yield f"warning: {file}: and {more:,} more of these"


def _is_elan(source: Source) -> bool:
    start = "\n".join(source.head).lstrip()
    return source.suffix == ".eaf" or (start.startswith("<") and f"<{elan.ROOT}" in start)


def _is_flex(source: Source) -> bool:
    """Whether a file may be FLEx's. If it is other XML, the reader says so."""
    start = "\n".join(source.head).lstrip()
    if source.suffix == ".flextext" or start.startswith("<?xml"):
        return True
    return start.startswith("<") and "<interlinear-text" in start


def _is_toolbox(source: Source) -> bool:
    return toolbox.is_toolbox(source.head)


def _is_sheet(source: Source) -> bool:
    return sheets.is_sheet(without_fences(source.head), source.name)


def _page(lines: Iterable[str], source: Source) -> list[str]:
    """Return the lines of Leipzig-style text. In a spreadsheet, each word has a cell of its own."""
    held = list(map(_plain, held_whole(lines, source.name)))
    if source.suffix not in tables.SUFFIXES:
        return held
    rows = tables.rows_of(held, tables.delimiter_of(held) or "\t", source.name)
    return ["\t".join(row.cells) for row in rows]


def _read_leipzig(source: Source, options: ReadOptions) -> list[Sentence]:
    page = Source(_page(source.lines(), source), source.name)
    return _read("Leipzig-style text", leipzig.read_leipzig, page, options)


ELAN = Format("elan", _is_elan, partial(_read, "ELAN", elan.read_elan), glossed=True)
FLEX = Format("flex", _is_flex, partial(_read, "FLEx", flex.read_flex), glossed=True)
TOOLBOX = Format(
    "toolbox", _is_toolbox, partial(_read, "Toolbox", toolbox.read_toolbox), glossed=True
)
TABLE = Format(
    "table",
    _is_sheet,
    partial(_read, "a table", sheets.read_sheet),
    glossed=True,
    resembles=lambda source: source.suffix in tables.SUFFIXES,
)
LEIPZIG = Format(
    "leipzig",
    lambda source: leipzig.is_leipzig(_page(source.head, source)),
    _read_leipzig,
    glossed=True,
    resembles=lambda source: leipzig.may_be_leipzig(_page(source.head, source)),
)
