"""What cuts text into sentences and words, and the kind that does so by rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

from treegraft.segment.cuts import NOTHING, SENTENCE, TOKEN, Cuts
from treegraft.segment.sentences import stops, uses_capitals
from treegraft.segment.words import Spelling, quotation_marks, spells_with_apostrophes, word_spans


class Segmenter(Protocol):
    """Paragraphs are in NFC, have single spaces, and are not empty."""

    def suited_to(self, paragraphs: Sequence[str]) -> Self:
        """For the text that starts like this."""

    def cut(self, paragraph: str) -> Cuts: ...

    @property
    def scripts(self) -> Sequence[str]:
        """Those without spaces in which it finds words."""


@dataclass(frozen=True)
class RuleSegmenter:
    spelling: Spelling
    capitals: bool = True  # sentences start with them, if the script has any
    glottal: bool = False  # the apostrophe is a letter
    scripts: Sequence[str] = ()

    def suited_to(self, paragraphs: Sequence[str]) -> Self:
        return replace(
            self,
            capitals=uses_capitals(paragraphs, self.spelling.language),
            glottal=spells_with_apostrophes(" ".join(paragraphs)),
        )

    def cut(self, paragraph: str) -> Cuts:
        marks, language = bytearray(len(paragraph)), self.spelling.language
        quotes = quotation_marks(paragraph, self.glottal, language)
        for _, end in word_spans(paragraph, self.spelling, quotes):
            marks[end - 1] = TOKEN
        for stop in stops(paragraph, language, self.capitals):
            if stop.abbreviates and paragraph[stop.start - 1] not in ')]"':
                marks[stop.start - 1] = NOTHING
            if stop.ends:
                marks[stop.end - 1] = SENTENCE
        marks[-1] = SENTENCE
        return Cuts(paragraph, marks)
