"""Plain text as people keep it: running, wrapped, or a sentence a line."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, pairwise
from pathlib import Path

import regex

from treegraft.corpus.conllu import MAX_WORDS
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.tokens import Token
from treegraft.reading.documents import checked_lines, refuse_markup
from treegraft.reading.source import Format, ReadOptions, Source, first_lines
from treegraft.segmentation.cuts import SENTENCE, TOKEN
from treegraft.segmentation.layout import Layout
from treegraft.segmentation.paragraphs import Paragraph, sentence_of
from treegraft.segmentation.scripts import unspaced_scripts
from treegraft.segmentation.segmenter import RuleSegmenter, Segmenter
from treegraft.segmentation.sentences import ENDING, has_ending, stops
from treegraft.segmentation.words import Spelling
from treegraft.support.files import STDIN, display_name
from treegraft.support.progress import report

WIDEST = 250  # characters in a wrapped line
PARAGRAPH = 20_000  # characters, after which a paragraph may be read in parts
SAMPLE = 10_000  # characters from the start of a text, to which the segmenter is fitted
PIECE = 100  # tokens in each piece of an overlong stretch without sentence marks
ITEM = regex.compile(r"\s*(?:[\u2022\u2023\u25e6\u25aa]|(?P<number>\d{1,3}[.)])\s)")


@dataclass(frozen=True)
class TextReader:
    """Streams text as untagged CoNLL-U. Forms stay as typed, but are tokenised as if in NFC."""

    segmenter: Segmenter
    layout: Layout = Layout.AUTO
    offsets: bool = False  # whether to write character offsets, as `TokenRange` in MISC
    to_learn: bool = False  # for training: leave out an overlong stretch without sentence marks
    named: bool = True  # else a `sent_id` is a bare number, which the file's name does not change

    def of_lines(self, lines: Iterable[str], file: str) -> Iterator[Sentence]:
        paragraphs = (p for p in _paragraphs(checked_lines(lines, file), self.layout) if p.text)
        first, size = [], 0
        while size < SAMPLE and (paragraph := next(paragraphs, None)):
            first.append(paragraph)
            size += len(paragraph.text)
        sample = [paragraph.text[:SAMPLE] for paragraph in first]
        segmenter, numbers = self.segmenter.suited_to(sample), count(1)
        name = _name(file, sample) if self.named else ""
        for warning in _warnings(sample, segmenter, self.layout):
            report(f"warning: {file}: {warning}")
        for paragraph in chain(first, paragraphs):
            for tokens in self._of_paragraph(paragraph, segmenter, file):
                yield sentence_of(tokens, f"{name}{next(numbers)}", file, paragraph.line)

    def _of_paragraph(
        self, paragraph: Paragraph, segmenter: Segmenter, file: str
    ) -> Iterator[list[Token]]:
        cuts = paragraph.mended(segmenter.cut(paragraph.text))
        if self.layout == Layout.SENTENCES:
            cuts.marks[:-1] = (min(mark, TOKEN) for mark in cuts.marks[:-1])
        tokens, stretch = paragraph.tokens(cuts, self.offsets), list[list[Token]]()
        for start, end in cuts.spans(SENTENCE):
            stretch.append(list(islice(tokens, cuts.marks.count(TOKEN, start, end) + 1)))
            text = cuts.text[start:end]
            if end < len(cuts.text) and not (has_ending(text) or unspaced_scripts(text)):
                continue
            words = sum(len(token.words) for sentence in stretch for token in sentence)
            if words <= MAX_WORDS:
                yield from stretch
            else:
                fate = "left out" if self.to_learn else "cut into pieces that may not be sentences"
                report(
                    f"warning: {file}:{paragraph.line}: {words:,} words without a sentence mark "
                    f"were {fate}; put each sentence on a line of its own"
                )
                for sentence in () if self.to_learn else stretch:
                    yield from (sentence[n : n + PIECE] for n in range(0, len(sentence), PIECE))
            stretch = []


def _name(file: str, sample: Sequence[str]) -> str:
    """Return the prefix of a file's `sent_id`s: its stem, and a digest of the text's beginning.

    The digest tells apart files of the same name.
    """
    file = "text" if file == display_name(STDIN) else file
    stem = regex.sub(r"\W+", "_", Path(file).name.partition(".")[0])
    digest = hashlib.sha256(" ".join(sample).encode(errors="replace")).hexdigest()[:6]
    return f"{stem}-{digest}-"


def _warnings(sample: Sequence[str], segmenter: Segmenter, layout: Layout) -> Iterator[str]:
    text = " ".join(sample)
    for script, size in unspaced_scripts(text).items():
        if script not in segmenter.scripts and size > len(text) / 10:
            yield (
                f"this model cannot find the words of the {script.replace('_', ' ')} script, so "
                "its trees will be wrong; put spaces between the words, or teach it with trees"
            )
    unmarked = sum(len(p) for p in sample if len(p) > 2 * WIDEST and not ENDING.search(p))
    if unmarked > len(text) / 2 and not any(map(has_ending, sample)) and layout != Layout.SENTENCES:
        yield (
            "this text has no sentence marks, so many sentences will be cut wrongly; put each on "
            "a line of its own, and give --lines sentences"
        )


def _paragraphs(lines: Iterator[str], layout: Layout) -> Iterator[Paragraph]:
    if layout == Layout.AUTO:
        first = first_lines(lines)
        layout = Layout.WRAPPED if _is_wrapped(first) else Layout.PARAGRAPHS
        lines = chain(first, lines)
    held, size, offset = list[str](), 0, 0
    for number, line in enumerate(chain(lines, [""]), 1):
        if held and not (layout == Layout.WRAPPED and _runs_on(held[-1], line, size)):
            yield from _parts("\n".join(held), offset, number - len(held))
            held, size, offset = [], 0, offset + size
        held.append(line)
        size += len(line) + 1


def _runs_on(before: str, line: str, size: int) -> bool:
    """Whether a wrapped paragraph that has this size so far goes on in `line`."""
    if not (before.strip() and line.strip()) or size > 5 * PARAGRAPH:
        return False
    ended = has_ending(before)
    if item := ITEM.match(line):
        return bool(item["number"]) and not (ended or ITEM.match(before) or ":" in before[-2:])
    return not (ended and size > PARAGRAPH)


def _parts(typed: str, offset: int, line: int) -> Iterator[Paragraph]:
    """Yield a paragraph, in parts if it is very long, so that memory is bounded.

    A part ends after a sentence mark where there is one.
    """
    start = 0
    while len(typed) - start > 6 * PARAGRAPH:
        window = typed[start + PARAGRAPH : start + 5 * PARAGRAPH]
        ends = (
            stop.end
            for stop in stops(" ".join(regex.split(r"\s", window)), None, True)
            if stop.ends
        )
        end = start + PARAGRAPH + (next(ends, 0) or window.rfind(" ") + 1 or len(window))
        yield Paragraph(typed[start:end], offset + start, line)
        start = end
    yield Paragraph(typed[start:], offset + start, line)


def _is_wrapped(lines: Sequence[str]) -> bool:
    """Whether text is hard-wrapped: many lines end mid-sentence, and sentences end mid-line."""
    if 5 * sum(len(line) > 2 * WIDEST for line in lines) > sum(map(bool, map(str.strip, lines))):
        return False
    lines = [Paragraph(line[-2 * WIDEST :]).text for line in lines]
    pairs = [(a, b) for a, b in pairwise(lines) if a and b and not has_ending(a)]
    broken = [b for a, b in pairs if len(a) <= WIDEST >= len(b) and not ITEM.match(b)]
    inner = sum(any(stop.ends for stop in stops(line, None, True)) for line in lines)
    lower, ended = sum(line[0].islower() for line in broken), sum(map(has_ending, lines))
    return 3 * len(broken) >= sum(map(bool, lines)) and (
        5 * inner >= len(broken) or 5 * min(lower, ended) >= len(broken)
    )


def _read(source: Source, options: ReadOptions) -> Iterator[Sentence]:
    if source.path:  # a string is text, whatever it looks like
        refuse_markup(source.head, source.name)
    rules = RuleSegmenter(Spelling(word_characters=options.word_characters))
    reader = TextReader(
        options.segmenter or rules, options.layout, options.offsets, options.to_learn, options.named
    )
    return reader.of_lines(source.lines(), source.name)


TEXT = Format("text", lambda source: False, _read)  # anything may be text, so nothing shows it
