"""Alignment of interlinear lines: which morphemes and glosses belong to which word."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, zip_longest
from unicodedata import combining

from treegraft.corpus.text import is_punctuation
from treegraft.reading.interlinear.morphemes import is_bound, parts, plain_borders
from treegraft.reading.interlinear.phrases import GlossedWord, Values
from treegraft.reading.interlinear.tiers import Tiers

ALIGNED_ROLES = ("word", "morpheme", "gloss", "word-gloss", "lemma", "tag")
# How wide a character is. Toolbox pads by bytes, and people by what they see.
WIDTHS: Sequence[Callable[[str], int]] = (
    lambda character: len(character.encode()),
    lambda character: 1,
    lambda character: not combining(character),
)
TOKEN = re.compile(r"\S+")
Groups = list[list[str]]


def align(upper: str, lower: str) -> Groups | None:
    """Return the lower line's tokens under each token of the upper line, or None if unclear."""
    above, below = upper.split(), lower.split()
    if "\t" in upper and "\t" in lower:
        cells = zip_longest(upper.split("\t"), lower.split("\t"), fillvalue="")
        groups = [under.split() for cell, under in cells if len(cell.split()) == 1]
        if len(groups) == len(above) and sum(map(len, groups)) == len(below):
            return [[token] for token in below] if _lacks_tabs(above, groups) else groups
    elif _has_columns(upper, lower):
        for width in WIDTHS:
            if found := _by_columns(upper, lower, width):
                return found
    worded = [any(map(str.isalnum, token)) for token in above]
    for groups in [[token] for token in below], _by_hyphens(below):
        if len(groups) == len(above):
            return groups
        if len(groups) == sum(worded):  # punctuation is often left unglossed
            rest = iter(groups)
            return [next(rest) if is_word else [] for is_word in worded]
    return None


def _lacks_tabs(above: Sequence[str], groups: Groups) -> bool:
    """Whether spaces were typed for tabs, so that a word's gloss stands under its neighbour.

    There must be a gloss for each word, with as many morphemes in most. A cell of plain words, such
    as `run away`, is one gloss.
    """
    below = [token for group in groups for token in group]
    if len(_by_hyphens(below)) != len(above) or len(below) != len(above):
        return False
    if all(group or is_punctuation(word) for word, group in zip(above, groups, strict=True)):
        return False
    piles = ["".join(group) for group in groups if len(group) > 1]
    alike = sum(len(parts(a)) == len(parts(b)) for a, b in zip(above, below, strict=True))
    return 2 * alike > len(above) and not all(pile.isalpha() and pile.islower() for pile in piles)


def _has_columns(upper: str, lower: str) -> bool:
    """Whether spaces pad two lines. A stray one above a line that fits as it is does not count."""
    if "  " in lower.strip():
        return True
    is_padded = "  " in upper.rstrip() or "  " in lower.rstrip()
    return is_padded and len(upper.split()) != len(_by_hyphens(lower.split()))


def _under_morphemes(morphemes: str, lower: str) -> Groups | None:
    """Align glosses or tags with morphemes. One for each belong to them, wherever they stand."""
    above, below = morphemes.split(), lower.split()
    if len(above) == len(below) and "\t" not in lower:
        marked = ((a, b) for a, b in zip(above, below, strict=True) if b.strip("-=") != b)
        if all(a.strip("-=") != a for a, _ in marked):
            return [[token] for token in below]
    return align(morphemes, lower)


def _by_columns(upper: str, lower: str, width: Callable[[str], int]) -> Groups | None:
    def spans(line: str) -> list[tuple[int, int, str]]:
        columns = [0, *accumulate(map(width, line))]
        return [(columns[t.start()], columns[t.end()], t[0]) for t in TOKEN.finditer(line)]

    starts = [start for start, _, _ in spans(upper)]
    groups: Groups = [[] for _ in starts]
    index = 0
    for start, end, token in spans(lower):
        while index + 1 < len(starts) and starts[index + 1] <= start:
            index += 1
        runs_over = index + 1 < len(starts) and end >= starts[index + 1]
        if not starts or runs_over or not (groups[index] or start == starts[index]):
            return None
        groups[index].append(token)
    return groups


def _by_hyphens(tokens: Sequence[str]) -> Groups:
    groups = [list(tokens[:1])] if tokens else []
    for left, right in pairwise(tokens):
        if not is_bound(left, right):
            groups.append([])
        groups[-1].append(right)
    return groups


def aligned_words(lines: Values, tiers: Tiers) -> tuple[list[GlossedWord], Values, list[str]]:
    """Align the lines of the tiers into words.

    Returns the words, the lines that were not used, and the names of the tiers that failed to
    align.
    """
    names = {role: tiers.tier(role, lines) for role in ALIGNED_ROLES}
    names["word"] = names["word"] or tiers.tier("text", lines) or names["morpheme"]
    line = {role: plain_borders(lines.get(name, "")) for role, name in names.items()}
    if names["morpheme"] != names["word"] and (line["morpheme"] or "-" not in line["gloss"]):
        line["word"] = lines.get(names["word"], "")  # it is not segmented, so a dash is a dash
    if line["gloss"] and not line["morpheme"] and not align(line["word"], line["gloss"]):
        tied = " ".join(map("".join, _by_hyphens(line["word"].split())))  # an affix may stand apart
        line["word"] = tied if align(tied, line["gloss"]) else line["word"]
    words = [GlossedWord(form) for form in line["word"].split()]
    used = {names["word"]}
    morphemes = None
    if line["morpheme"] and names["morpheme"] != names["word"]:
        morphemes = align(line["word"], line["morpheme"])
    for word, group in zip(words, morphemes or (), strict=False):
        word.morphemes = group
        used.add(names["morpheme"])

    def under(role: str) -> Groups:
        found = None
        if not line[role]:
            return [[] for _ in words]
        each = _under_morphemes(line["morpheme"], line[role]) if morphemes else None
        if morphemes and each and role != "word-gloss":
            values = map(" ".join, each)
            found = [[next(values) for _ in group] for group in morphemes]
        if not found and not (found := align(line["word"], line[role])):
            return [[] for _ in words]
        if not morphemes or role == "word-gloss":
            found = [[" ".join(group)] if group else [] for group in found]
        used.add(names[role])
        return found

    columns = map(under, ("gloss", "lemma", "tag", "word-gloss"))
    for word, glosses, lemmas, tags, gloss in zip(words, *columns, strict=True):
        word.glosses, word.lemmas, word.tags, word.gloss = glosses, lemmas, tags, "".join(gloss)
    unaligned = [name for name in dict.fromkeys(names.values()) if name and name not in used]
    return words, {name: text for name, text in lines.items() if name not in used}, unaligned


def merged(many: Sequence[Values]) -> Values:
    """Merge several mappings of tier to value, joining each tier's values with spaces."""
    found: dict[str, list[str]] = {}
    for values in many:
        for name, value in values.items():
            if value:
                found.setdefault(name, []).append(value)
    return {name: " ".join(values) for name, values in found.items()}
