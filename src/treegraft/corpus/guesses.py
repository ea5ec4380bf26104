"""Telling a model's unchecked guesses from what a person has checked. `marks` has the format."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from treegraft.corpus import marks
from treegraft.corpus.conllu import COLUMNS, DEPREL, FEATS, FORM, HEAD, MISC, MISSING, UPOS
from treegraft.corpus.marks import ARC, CHECK, CHECKED, GUESS, GUESSABLE
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.trees import has_arcs
from treegraft.support.errors import InputError

HIGHLIGHTS = "highlight tokens", "highlight deprels"  # the comments that ConlluEditor shows
ASKED = ARC | {UPOS}  # what to check on a highlighted word
WORD_MARK = re.compile(r"(?:[LUXFHGDluxf][0-9a-f]{4}\.?)+")
SENTENCE_MARK = re.compile(r"((?:(?:LEMMA|UPOS|XPOS|FEATS|HEAD|DEPREL) ?)+); *(\d+);(.*)")
MOST_TYPED = 2  # more new words in a row were pasted, from a sentence that may have been guessed


class _Findings(NamedTuple):
    """For each word, the marked columns that are unchanged, and those that a person changed."""

    unchanged: list[frozenset[int]]
    changed: list[frozenset[int]]


class MarkReader:
    """Reads the marks of a file's sentences, in order, into `Sentence.guessed`."""

    def __init__(self) -> None:
        self._last_mark: str | None = None
        self._left_over = ""  # the digests of the forms that the last sentence has lost at its end

    def read(self, sentence: Sentence) -> Sentence:
        """Return the sentence without marks in its lines, knowing which cells are guesses.

        A changed cell counts as checked. So do the tag and arc of a word that the annotator was
        asked to check, once they have removed its highlight or changed anything in its sentence.
        """
        mark = self._mark_of(sentence)
        has_word_marks = any(f"{GUESS}=" in line for line in sentence.lines)
        if not sentence or not (mark or has_word_marks):
            return sentence
        findings = self._from_comment(sentence, mark) if mark else _from_words(sentence)
        bare = sentence.with_comments({marks.COMMENT: None}) if mark else sentence
        if has_word_marks:
            misc = bare.attributes(MISC)
            ours = [WORD_MARK.fullmatch(each.get(GUESS, "")) for each in misc]
            if not (mark or any(ours)):
                return sentence
            cells = [m.without(GUESS) if own else m for m, own in zip(misc, ours, strict=True)]
            bare = bare.with_columns({MISC: cells})
        if moved := [word for word, columns in enumerate(findings.changed) if columns & ARC]:
            bare = bare.without_confidence(moved)
        bare = _with_answers(bare.with_guessed(findings.unchanged), any(findings.changed))
        if _says_checked(sentence):
            bare = as_checked(bare)
        # Errors must still name the lines that the file has.
        return replace(bare, first_line=bare.first_line + len(sentence.lines) - len(bare.lines))

    def _mark_of(self, sentence: Sentence) -> str | None:
        """Return a sentence's mark, or that of the one from which an editor has split it off."""
        mark, left_over, self._left_over = sentence.comment(marks.COMMENT), self._left_over, ""
        if mark and SENTENCE_MARK.fullmatch(mark):
            self._last_mark = mark
            return mark
        if left_over and sentence:
            forms = "".join(marks.digest(form, marks.FORM_WIDTH) for form in sentence.forms)
            return self._last_mark if left_over.startswith(forms) else None
        return None

    def _from_comment(self, sentence: Sentence, mark: str) -> _Findings:
        names, version, text = mark.split(";", 2)
        if version.strip() != marks.VERSION:
            raise InputError(
                f"{sentence.place()}: a newer treegraft wrote this sentence's `# guessed` comment; "
                "upgrade treegraft"
            )
        columns, codes = frozenset(map(COLUMNS.index, names.split())), text.split()
        rows, none = sentence.rows(), [frozenset[int]()] * len(sentence)
        width = marks.FORM_WIDTH + marks.CELL_WIDTH * len(marks.slots_of(columns))
        is_damaged = any(len(code) != width for code in codes)
        if is_damaged or codes == marks.codes_of(rows, columns):
            return _Findings([columns] * len(rows), none)
        old = [code[: marks.FORM_WIDTH] for code in codes]
        origins = _origins(old, [marks.digest(row[FORM], marks.FORM_WIDTH) for row in rows])
        last = max((place for found in origins for place in found or ()), default=len(old))
        self._left_over = "".join(old[last + 1 :])
        unchanged = []
        for row, head, found in zip(rows, sentence.heads, origins, strict=True):
            heads = [place + 1 for place in origins[head - 1] or ()] if head else [None]
            earlier = [codes[place] for place in found or ()]
            unchanged.append(columns if found is None else _same(row, heads, earlier, columns))
        return _Findings(unchanged, [columns - same for same in unchanged])


def _origins(old: Sequence[str], new: Sequence[str]) -> list[Sequence[int] | None]:
    """Return the old words that each new word was made from, or None if it came from elsewhere."""
    origins: list[Sequence[int] | None] = []
    for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        added = (last - first) - (end - start)
        if not added:
            origins += ([place] for place in range(start, end))
        elif added > MOST_TYPED or (kind == "insert" and start in (0, len(old))):
            origins += [None] * (last - first)
        else:  # an editor may copy a word's cells to the words that it is split into
            origins += [range(start - (kind == "insert"), end)] * (last - first)
    return origins


def _same(
    row: marks.Row, heads: Sequence[int | None], codes: Sequence[str], columns: frozenset[int]
) -> frozenset[int]:
    """Return the columns in which a word is as one of `codes`, if its head had one of `heads`."""
    same = set[int]()
    for place, slot in enumerate(marks.slots_of(columns)):
        start = marks.FORM_WIDTH + place * marks.CELL_WIDTH
        stated = {code[start : start + marks.CELL_WIDTH] for code in codes}
        if slot == HEAD and stated & {marks.cell_digest(row, HEAD, head) for head in heads}:
            same |= ARC
        elif slot != HEAD and marks.cell_digest(row, slot) in stated:
            same.add(slot)
    return columns & same


def _from_words(sentence: Sentence) -> _Findings:
    digests, findings = marks.word_digests(sentence.rows()), _Findings([], [])
    for word, misc in enumerate(sentence.attributes(MISC)):
        mark = misc.get(GUESS, "")
        stated = set(filter(None, mark.split("."))) if WORD_MARK.fullmatch(mark) else set()
        unchanged, changed = set[int](), set[int]()
        for letter in {digest[0] for digest in stated}:
            if stated.isdisjoint(digests(word, letter)):
                changed |= marks.LETTERS[letter.upper()]
            elif letter.isupper():
                unchanged |= marks.LETTERS[letter]
        findings.unchanged.append(frozenset(unchanged))
        findings.changed.append(frozenset(changed))
    return findings


def asked_words(sentence: Sentence) -> list[int]:
    """Return the words that an annotator has yet to check, counting from 0."""
    if not any(f"{CHECK}=Yes" in line for line in sentence.lines):
        return []
    return [word for word, misc in enumerate(sentence.attributes(MISC)) if misc.get(CHECK) == "Yes"]


def asking_for(sentence: Sentence, words: Collection[int]) -> Sentence:
    """Return the sentence with these words, and no others, highlighted for an annotator."""
    misc = [
        each.updated({CHECK: "Yes"}) if word in words else each.without(CHECK)
        for word, each in enumerate(sentence.attributes(MISC))
    ]
    numbers = " ".join(str(word + 1) for word in sorted(words)) or None
    return sentence.with_columns({MISC: misc}).with_comments(dict.fromkeys(HIGHLIGHTS, numbers))


def _with_answers(sentence: Sentence, is_edited: bool) -> Sentence:
    """Take the tags and arcs of the highlighted words that the annotator has seen as checked."""
    asked = asked_words(sentence)
    lit = [(sentence.comment(key) or "").split() for key in HIGHLIGHTS] if asked else []
    seen = {word for word in asked if is_edited or not all(str(word + 1) in each for each in lit)}
    if not seen:
        return sentence
    guessed = [
        sentence.guessed_at(word) - ASKED if word in seen else sentence.guessed_at(word)
        for word in range(len(sentence))
    ]
    return asking_for(sentence, set(asked) - seen).with_guessed(guessed)


def as_checked(sentence: Sentence) -> Sentence:
    """Return the sentence as a person's own, for when they say that they have checked it all."""
    return (asking_for(sentence, ()) if asked_words(sentence) else sentence).with_guessed(())


def without_guesses(sentence: Sentence) -> Sentence:
    """Return the sentence with `_` for each guess.

    Beside checked FEATS, the blanked ones stay guesses, since `_` would say that a word has none.
    """
    if not sentence.guessed:
        return sentence
    columns = {}
    for column in GUESSABLE:
        cells = sentence.heads if column == HEAD else sentence.column(column)
        blank = None if column == HEAD else MISSING
        pairs = zip(cells, sentence.guessed, strict=True)
        columns[column] = [blank if column in guessed else cell for cell, guessed in pairs]
    features = [guessed & {FEATS} for guessed in sentence.guessed]
    return sentence.with_columns(columns).with_guessed(() if all(features) else features)


def checked_only(sentence: Sentence) -> Sentence:
    """Return what there is to learn from a sentence: all but its guesses and its highlights.

    FEATS are learnt by whole sentences, so they are blanked unless all of them are checked.
    """
    if not sentence.guessed:
        return sentence
    checked = without_guesses(sentence)
    if checked.guessed:
        checked = checked.with_columns({FEATS: [MISSING] * len(checked)})
    return as_checked(checked)


def has_guessed_tree(sentence: Sentence) -> bool:
    """Whether any UPOS tag, head or relation is a guess."""
    return any(guessed & {UPOS, HEAD, DEPREL} for guessed in sentence.guessed)


def wholly_checked(sentence: Sentence) -> Sentence:
    """Return the sentence without its guesses, for a reader that treats every tree as gold.

    Raises `InputError` if any UPOS tag, head or relation is a guess.
    """
    if has_guessed_tree(sentence):
        raise InputError(
            f"{sentence.place()}: this has a parser's unchecked guesses. If you have checked the "
            "whole file, give --checked; for one sentence, add the comment `# checked = yes`. "
            "`transfer --annotated` learns from what is checked, and needs neither"
        )
    return checked_only(sentence)


def has_corrections(sentence: Sentence) -> bool:
    """Whether a sentence shows that a person has been at work on its arcs.

    A whole tree without marks does not: it may be a treebank's, or another parser's.
    """
    own = without_guesses(sentence)
    if not has_arcs(own):
        return False
    return bool(sentence.guessed) or _says_checked(sentence) or None in own.heads


def to_parse_again(sentence: Sentence) -> Sentence:
    """Return a sentence whose arcs count as guesses, unless it `has_corrections`."""
    if not has_arcs(sentence) or has_corrections(sentence):
        return sentence
    return sentence.with_guessed([sentence.guessed_at(word) | ARC for word in range(len(sentence))])


def _says_checked(sentence: Sentence) -> bool:
    said = sentence.comment(CHECKED)
    return said is not None and said.lower() in ("", "yes", "true")


def with_open_features(sentence: Sentence) -> Sentence:
    """Mark each FEATS cell that is still open as a guess, before others are put beside it.

    Or its `_` would come to say that the word has no features.
    """
    return sentence.with_guessed(
        [
            sentence.guessed_at(word) | {FEATS} if is_open else sentence.guessed_at(word)
            for word, is_open in enumerate(sentence.open_cells(FEATS))
        ]
    )
