"""The lexicon that translations gave, which guesses a gloss for each word that has none."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from math import sqrt
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
from anyascii import anyascii

from treegraft.corpus.conllu import FORM, MISC
from treegraft.corpus.glossary import lend_glosses
from treegraft.corpus.glosses import LENT, NAMES, gloss_in, with_plain_marks
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.text import clean
from treegraft.model.components.base import Component, Score
from treegraft.model.damage import reading
from treegraft.model.decoding.product import multiplied
from treegraft.support.files import read_lines, write_lines
from treegraft.support.record import Record

if TYPE_CHECKING:  # planning needs no torch
    from treegraft.model.nn.ensemble import Revise
    from treegraft.model.nn.heads.base import Prediction

TABLE = "lexicon.tsv"
HEADER = "form", "gloss", "links", "occurrences", "other translations"
SHORTEST_STEM = 3  # letters that an unknown word must share with the start of known ones
UNGLOSSED = 0.5  # the weight of a second reading, without the induced glosses
Respellings = tuple[tuple[str, str], ...]  # letters of the user's text, and the lexicon's for them


class Entry(NamedTuple):
    gloss: str
    links: int  # between the word and its gloss
    occurrences: int  # of the word
    others: str = ""  # its next translations with their links, for people


class _Description(Record):
    version: Literal[1] = 1
    respellings: Respellings = ()


def headword(form: str) -> str:
    """Return a form as the lexicon lists it: in lower case, with one kind of apostrophe."""
    return clean(form).lower().replace("\u2019", "'").replace("\u02bc", "'")


def skeleton(word: str) -> str:
    """Return what two spellings of a word tend to share: no accents, tones or doubled letters."""
    letters = filter(str.isalnum, anyascii(word).lower())
    return "".join(letter for letter, _ in groupby(letters)) or word


def respelt(word: str, respellings: Respellings) -> str:
    for theirs, ours in respellings:
        word = word.replace(theirs, ours)
    return word


class InducedLexicon(Component):
    name = "translations"
    holds = f"with `{TABLE}`, the words of the translations and their glosses"

    def __init__(self, entries: Mapping[str, Entry], respellings: Respellings = ()) -> None:
        self.entries, self.respellings = entries, respellings  # entries are by `headword`
        self.gloss = lru_cache(100_000)(self._gloss)

    def save(self, folder: Path) -> None:
        description = _Description(respellings=self.respellings)
        write_lines(folder / f"{self.name}.json", [description.model_dump_json()])
        rows = ((form, *entry) for form, entry in self.entries.items())
        write_lines(folder / TABLE, ("\t".join(map(str, row)) for row in (HEADER, *rows)))

    @classmethod
    def load(cls, folder: Path, device: str, members: Sequence[object]) -> Self:
        with reading(path := folder / f"{cls.name}.json"):
            description = _Description.model_validate_json(path.read_bytes())
        with reading(path := folder / TABLE):
            _, *rows = (line.split("\t") for line in read_lines(path))
            entries = {
                form: Entry(gloss, max(1, int(links)), int(occurrences), others)
                for form, gloss, links, occurrences, others in rows
            }
        return cls(entries, description.respellings)

    def prepare(self, sentence: Sentence) -> Sentence:
        glosses = {clean(form): self.gloss(form) for form in sentence.forms}
        return lend_glosses(sentence, glosses)

    def reviser(self, sentences: Sequence[Sentence], score: Score) -> "Revise":
        """Let the parser read each sentence without the induced glosses too, as many are wrong."""
        bare = enumerate(map(self._unglossed, sentences))
        others = {index: other for index, other in bare if other.lines != sentences[index].lines}
        scores = dict(zip(others, score([*others.values()]), strict=True)) if others else {}

        def revise(index: int, prediction: "Prediction") -> "Prediction":
            weights = np.full(len(sentences[index]) + 1, UNGLOSSED)
            return multiplied(prediction, scores[index], weights) if index in scores else prediction

        return revise

    def _unglossed(self, sentence: Sentence) -> Sentence:
        column = [
            misc.without(*NAMES, LENT)
            if LENT in misc and gloss_in(str(misc)) == self.gloss(form)
            else misc
            for form, misc in zip(sentence.forms, sentence.attributes(MISC), strict=True)
        ]
        return sentence.with_columns({MISC: column})

    def listed(self, form: str) -> str:
        """Return the gloss of a word that the lexicon has, in this or another spelling, or ''."""
        word = headword(form)
        changed = respelt(word, self.respellings)
        if entry := self.entries.get(word) or self.entries.get(changed):
            return entry.gloss
        return _vote(self._by_skeleton.get(skeleton(changed), ()))

    def as_spelt(self, sentence: Sentence) -> Sentence:
        """Return a sentence in the spelling and the punctuation of the translations."""
        forms = with_plain_marks(sentence.forms, [""] * len(sentence))
        return sentence.with_columns({FORM: list(map(self.spelling, forms))})

    def spelling(self, form: str) -> str:
        """Return a word as the translations would spell it, as far as the lexicon shows that."""
        word = headword(form)
        if word in self.entries or not any(map(str.isalpha, word)):
            return form
        if (word := respelt(word, self.respellings)) not in self.entries:
            plain = (letter if letter in self._letters else anyascii(letter) for letter in word)
            word = self._commonest.get(skeleton(word)) or "".join(plain).lower() or word
        return word.capitalize() if form[0].isupper() else word

    def _gloss(self, form: str) -> str:
        """Return a word's gloss, or else that of the words with the longest start in common.

        An unknown word with a capital is probably a name, and gets none.
        """
        if not any(map(str.isalpha, form)):
            return ""
        if (gloss := self.listed(form)) or form[0].isupper():
            return gloss
        word, known = skeleton(respelt(headword(form), self.respellings)), self._skeletons
        for length in range(len(word), SHORTEST_STEM - 1, -1):
            first, last = (bisect_left(known, word[:length] + end) for end in ("", "\U0010ffff"))
            if first < last:
                return _vote(e for other in known[first:last] for e in self._by_skeleton[other])
        return ""

    @cached_property
    def _by_skeleton(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for form, entry in self.entries.items():
            found[skeleton(form)].append(entry)
        return found

    @cached_property
    def _commonest(self) -> dict[str, str]:
        """The commonest word for each skeleton."""
        rising = sorted(self.entries, key=lambda form: self.entries[form].occurrences)
        return {skeleton(form): form for form in rising}

    @cached_property
    def _letters(self) -> set[str]:
        return set().union(*self.entries)

    @cached_property
    def _skeletons(self) -> list[str]:
        return sorted(self._by_skeleton)


def _vote(entries: Iterable[Entry]) -> str:
    votes = Counter[str]()
    for entry in entries:
        votes[entry.gloss] += round(10 * sqrt(entry.links))
    return max(votes, key=votes.__getitem__, default="")
