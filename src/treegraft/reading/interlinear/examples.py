"""The division of a page of Leipzig-style text into examples, and of an example into its lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from anyascii import anyascii

from treegraft.corpus.glosses import LABELS, SPELLINGS
from treegraft.corpus.text import fingerprint
from treegraft.reading.interlinear.aligning import align
from treegraft.reading.interlinear.morphemes import parts, plain_borders
from treegraft.reading.interlinear.notation import without_brackets

LABEL = re.compile(r"\s*(?:(?:\((\d[\w.]*)\)|(\d+[a-z]?)[.)])(?:\s+|$))?(?:([a-z])[.)]\s+)?")
BARE_LABEL = re.compile(r"()(\d+[a-z]?(?=\s)|[\w.+-]*\d\w*(?=\t))\s+(?:([a-z])(?:[.)]\s+|\t))?")
# A translation may follow a judgement, a number, or a word such as "Intended:".
OPENS_QUOTE = re.compile(
    r"\s*(?P<lead>(?:(?:[*?#=\u2260]+|\([ivx]+\)|[ivx]+[.)]|[A-Za-z][A-Za-z .]{0,24}:|[Ll]it\.|or )"
    r"\s*){0,3})['\"`\u2018\u201c\u201e\u00ab]"
)
QUOTED = re.compile(r"(.*)['\"\u2019\u201c\u201d\u00bb]([.!?]?)(\s*[(\[].*)?")
ABBREVIATION = re.compile(
    r"[-.=<][123]?[A-Z]{2,}\b|\b[123]\.?(?:SG|PL|DU|sg|pl|du)\b|\b[A-Z]{2,}[-=>]"
)
KNOWN_LABELS = {label for label in (*LABELS, *SPELLINGS) if len(label) > 1}
ENDS_SENTENCE = re.compile(r"[.!?]['\"\u2019\u201d\u00bb]?\s*$")
MAX_SPELLINGS = 3  # lines above one of glosses: orthographic, phonetic and segmented


@dataclass
class Example:
    line: int
    label: str
    lines: list[str] = field(default_factory=list)  # those above the translations
    translations: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    heading: str = ""


def examples_of(lines: Sequence[str]) -> list[Example]:
    """Split lines into examples. A line outside any becomes a heading, or a note on one."""
    found = [part for block in _blocks(lines) for part in _split(block)]
    numbered = any(example.label for example in found)
    examples: list[Example] = []
    before: list[str] = []
    for example in found:
        is_glossed = any(map(lines_up, example.lines, example.lines[1:]))
        is_glossed &= not numbered or any(map(has_labels, example.lines))
        is_sentence = not numbered and ENDS_SENTENCE.search(example.lines[-1])
        if example.label or example.translations or is_glossed or is_sentence or len(found) == 1:
            examples.append(example)
        else:
            (examples[-1].notes if examples else before).extend(map(str.strip, example.lines))
    if not examples:
        return found
    if before:
        examples[0].heading = before[0]
        examples[0].notes += before[1:]
    return examples


def _blocks(lines: Sequence[str]) -> Iterator[Example]:
    """Split lines at blank lines and at examples' numbers. Those are blanked, so columns stay."""
    block, number, is_numbered = Example(1, ""), "", _has_bare_numbers(lines)
    for index, line in enumerate([*lines, ""], 1):
        below = next(filter(str.strip, lines[index : index + 2]), "")
        if block.lines and not line.strip() and _goes_on(block.lines[-1], below):
            continue
        bare, is_flush = BARE_LABEL.match(line), not below[:1].isspace()
        if bare and is_flush:  # the number may be a word, or a person in a line of glosses
            is_words = not block.lines or has_labels(below)
            is_spare = is_words and len(line.split()) == len(below.split()) + 1
            bare = bare if (is_numbered or is_spare) and not has_labels(line) else None
        label = bare or LABEL.match(line)
        assert label
        labelled = any(label.groups())
        if labelled or not line.strip():
            if block.lines:
                yield block
            number = label[1] or label[2] or number
            if block.lines or labelled:
                block = Example(index, number + (label[3] or "") if labelled else "")
        if labelled:
            indent = "" if bare and is_flush else re.sub(r"\S", " ", label[0])
            line = indent + line[label.end() :]
        if line.strip():
            block.line = block.line if block.lines else index
            block.lines.append(line.rstrip())


def _has_bare_numbers(lines: Sequence[str]) -> bool:
    """Whether most paragraphs start with a number that has no brackets or full stop."""
    firsts = [line for above, line in pairwise(["", *lines]) if line.strip() and not above.strip()]
    return 2 * sum(bool(BARE_LABEL.match(line)) for line in firsts) > len(firsts) > 1


def _goes_on(above: str, below: str) -> bool:
    """Whether two lines are of one example although a blank line parts them."""
    if has_labels(above):
        return bool(OPENS_QUOTE.match(below)) and not has_labels(below) and "-" not in below
    return has_labels(below) and fit_of(above, below) >= 3


def _split(block: Example) -> Iterator[Example]:
    """Yield the examples of a block, whose translations may be in quotation marks or bare."""
    lines, groups = block.lines, bundles_of(block)
    gaps = [group.stop for group, following in pairwise(groups) if group.stop < following.start]
    bare = [at for at in gaps if not OPENS_QUOTE.match(lines[at])]
    is_running = 2 * sum(not lines_up(lines[at - 1], lines[at]) for at in bare) > len(groups)
    return _split_running(block) if is_running else _split_at_quotes(block)


def _split_at_quotes(block: Example) -> Iterator[Example]:
    """Yield the examples of a block, each of which ends after its quoted translations."""
    lines, at = block.lines, 0
    done: list[Example] = []
    example = Example(block.line, block.label)
    while at < len(lines):
        translation, size = _translation(lines, at)
        if size and example.lines and not _is_quoted_speech(example.lines, lines[at]):
            example.translations.append(translation)
            at += size
            continue
        if example.translations:
            done.append(example)
            example = Example(block.line + at, "")
        example.lines.append(lines[at])
        at += 1
    is_glossed = any(map(lines_up, example.lines, example.lines[1:]))
    if done and not example.translations and not is_glossed:
        done[-1].notes += map(str.strip, example.lines)
        yield from done
    else:
        yield from done
        yield from [example] if example.translations else _split_running(example)


def _translation(lines: Sequence[str], at: int) -> tuple[str, int]:
    """Return the quoted translation that starts at a line, and its number of lines, if any does."""
    if not (opening := OPENS_QUOTE.match(lines[at])):
        return "", 0
    text = ""
    for size, line in enumerate([lines[at][opening.end() :], *lines[at + 1 : at + 8]], 1):
        if size > 1 and (has_labels(line) or OPENS_QUOTE.match(line)):
            break
        text = f"{text} {line.strip()}"
        if quoted := QUOTED.fullmatch(text):
            return opening["lead"] + "".join(quoted.groups("")).strip(), size
    return "", 0


def _is_quoted_speech(above: Sequence[str], line: str) -> bool:
    """Whether a line in quotes is the glosses of the last line, and not its translation."""
    return has_labels(line) and not has_labels(above[-1]) and lines_up(above[-1], line)


def _split_running(block: Example) -> Iterator[Example]:
    """Yield the examples of a block without quotation marks.

    A line between two groups of aligned lines is a translation, and ends an example. So does a full
    stop at the end of the words, unless the block is one numbered example.
    """
    groups, start = bundles_of(block), 0
    for group, following in pairwise(groups):
        ended = not block.label and ENDS_SENTENCE.search(block.lines[group.start])
        if ended or group.stop < following.start:
            yield Example(block.line + start, block.label, block.lines[start : following.start])
            start = following.start
    yield Example(block.line + start, block.label, block.lines[start:])


def bundles_of(example: Example) -> list[range]:
    """Return the groups of lines that each have words, perhaps spelt in several ways, over glosses.

    Of all the ways to group the lines, this is the one in which they fit best.
    """
    lines = list(map(without_brackets, example.lines))
    best = [(0.0, 1)] * (len(lines) + 1)  # for the lines from each on: their fit, and the next step
    for at in reversed(range(len(lines))):
        best[at] = best[at + 1][0], 1
        for size in range(2, min(MAX_SPELLINGS + 1, len(lines) - at) + 1):
            *spellings, glosses = lines[at : at + size]
            if size > 2 and not _spells_again(*spellings[-2:]):
                break
            fit = fit_of(spellings[-1], glosses)
            is_needed = bool(example.translations) and (at > 0 or len(lines) == 2)
            if not fit and (is_needed or _adds_labels(spellings[-1], glosses)):
                fit = 0.25  # glosses that do not line up, of which the user is warned
            total = fit + 1.25 * (size - 2) + best[at + size][0]
            if fit and total >= best[at][0]:
                best[at] = total, size
    groups, at = [], 0
    while at < len(lines):
        if (size := best[at][1]) > 1:
            groups.append(range(at, at + size))
        at += size
    return groups


@lru_cache(64)
def lines_up(upper: str, lower: str) -> bool:
    return align(without_brackets(upper), without_brackets(lower)) is not None


def fit_of(upper: str, lower: str) -> float:
    """Score `lower` as the glosses of `upper`, from 0 if they do not align to 3.

    Matching hyphens add a point, and so do grammatical labels that only `lower` has.
    """
    if not lines_up(upper, lower):
        return 0
    above, below = (
        [
            len(parts(token))
            for token in without_brackets(line).split()
            if any(map(str.isalnum, token))
        ]
        for line in (upper, lower)
    )
    same_hyphens = above == below and max(above, default=0) > 1
    return 1 + sum([same_hyphens, _adds_labels(upper, lower)])


def has_labels(line: str) -> bool:
    """Whether a line has one of the usual grammatical labels, bound to a gloss or a person."""
    found = (
        re.sub(r"[\W\d]", "", label).upper() for label in ABBREVIATION.findall(plain_borders(line))
    )
    return not KNOWN_LABELS.isdisjoint(found)


def _adds_labels(upper: str, lower: str) -> bool:
    return bool(ABBREVIATION.search(plain_borders(lower))) and not has_labels(upper)


def _spells_again(upper: str, lower: str) -> bool:
    """Whether two lines spell the same words, in whatever script."""
    first, second = (fingerprint(anyascii(line[:200])) for line in (upper, lower))
    alike = SequenceMatcher(None, first, second, autojunk=False).ratio() > 0.6
    return alike and not has_labels(lower)
