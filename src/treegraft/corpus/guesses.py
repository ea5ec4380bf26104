"""Marks that tell a parser's unchecked guesses from what an annotator has checked.

`Guess=` in MISC has a digest of each cell that was guessed, so any editor's changes show.
"""

from collections.abc import Collection, Iterator
from zlib import crc32

from treegraft.corpus.conllu import (
    DEPREL,
    FEATS,
    HEAD,
    LEMMA,
    MISC,
    MISSING,
    UPOS,
    XPOS,
    Sentence,
)
from treegraft.corpus.text import clean

GUESS, CHECK = "Guess", "Check=Yes"
TOKENS, ARCS = "highlight tokens", "highlight deprels"  # the comments that ConlluEditor shows
CHECKED = "checked"  # a comment of the annotator's, for the whole sentence
LETTERS = {LEMMA: "L", UPOS: "U", XPOS: "X", FEATS: "F", HEAD: "H"}
ASKED = UPOS, HEAD  # of a highlighted word; an arc is its head and its relation


def _digests(sentence: Sentence, column: int) -> Iterator[str]:
    """An arc's has its head's form in place of its number, which a cut elsewhere would change."""
    cells = sentence.column(DEPREL if column == HEAD else column)
    for cell, head in zip(cells, sentence.heads, strict=True):
        if column == HEAD and head:
            *before, form = sentence.forms[:head]
            cell += f" {form} {before.count(form)}"
        yield f"{LETTERS[column]}{crc32(clean(cell).encode()) & 0xFFFF:04x}"


def _others(misc: str) -> list[str]:
    parts = misc.split("|")
    return [part for part in parts if part not in (MISSING, CHECK) and not _is_guess(part)]


def _is_guess(part: str) -> bool:
    return part.startswith(f"{GUESS}=")


def marked(parsed: Sentence, given: Sentence, asked: Collection[int]) -> Sentence:
    """The cells that `given` lacks become guesses, and the `asked` words, from 0, highlighted."""
    guesses: list[list[str]] = [[] for _ in parsed.forms]
    for column in LETTERS:
        cells = zip(given.column(column), parsed.column(column), strict=True)
        for word, ((old, new), digest) in enumerate(
            zip(cells, _digests(parsed, column), strict=True)
        ):
            if column == HEAD or old == MISSING != new or (column == FEATS and old == MISSING):
                guesses[word].append(digest)
    misc = [
        "|".join([*_others(cell), *[CHECK] * (word in asked), f"{GUESS}={'.'.join(digests)}"])
        for word, (cell, digests) in enumerate(zip(parsed.column(MISC), guesses, strict=True))
    ]
    numbers = " ".join(str(word + 1) for word in sorted(asked)) or None
    return parsed.with_columns({MISC: misc}).with_comments({TOKENS: numbers, ARCS: numbers})


def has_guesses(sentence: Sentence) -> bool:
    return any(f"{GUESS}=" in line for line in sentence.lines) and any(
        _is_guess(part) for cell in sentence.column(MISC) for part in cell.split("|")
    )


def checked_only(sentence: Sentence) -> Sentence:
    """With `_` for each guess that nobody has checked, and without the marks.

    A changed cell is the annotator's. So are the tag and arc of a word that they were asked to
    check, once they have taken its highlight away or changed anything in its sentence.
    """
    if not has_guesses(sentence):
        return sentence
    misc = [cell.split("|") for cell in sentence.column(MISC)]
    guessed = [next(filter(_is_guess, parts), "").partition("=")[2].split(".") for parts in misc]
    unchanged = {
        column: list(map(list.__contains__, guessed, _digests(sentence, column)))
        for column in LETTERS
    }
    marks = sum(len(list(filter(None, digests))) for digests in guessed)
    is_edited = sum(map(sum, unchanged.values())) < marks
    lit = [(sentence.comment(key) or "").split() for key in (TOKENS, ARCS)]
    is_seen = [
        CHECK in parts and (is_edited or not all(str(number) in each for each in lit))
        for number, parts in enumerate(misc, 1)
    ]
    columns = {MISC: ["|".join(_others(cell)) or MISSING for cell in sentence.column(MISC)]}
    if (sentence.comment(CHECKED) or "no").lower() != "no":
        unchanged = {}
    elif not all(unchanged[FEATS]):  # `_` beside features would say that a word has none
        del unchanged[FEATS]
    blanked: dict[int, list[object]] = {}
    for column, flags in unchanged.items():
        gone = [f and not (column in ASKED and s) for f, s in zip(flags, is_seen, strict=True)]
        for each in (HEAD, DEPREL) if column == HEAD else (column,):
            cells = sentence.heads if each == HEAD else sentence.column(each)
            unknown = None if each == HEAD else MISSING
            blanked[each] = [unknown if g else cell for g, cell in zip(gone, cells, strict=True)]
    comments = dict.fromkeys((TOKENS, ARCS, CHECKED))
    return sentence.with_columns({**columns, **blanked}).with_comments(comments)
