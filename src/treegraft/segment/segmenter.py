"""What cuts text into sentences and words, and the kind that does so by rule."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from treegraft.segment.splitting import split_sentences
from treegraft.segment.words import Spelling, Word, split_words


class Segmenter(Protocol):
    def segment(self, text: str, one_sentence: bool = False) -> Iterator[Iterable[Word]]:
        """The words of each sentence of a paragraph, which is in NFC and has single spaces."""


@dataclass(frozen=True)
class RuleSegmenter:
    spelling: Spelling

    def segment(self, text: str, one_sentence: bool = False) -> Iterator[Iterable[Word]]:
        sentences = [text] if one_sentence else split_sentences(text, self.spelling.language)
        return (split_words(sentence, self.spelling) for sentence in sentences if sentence)
