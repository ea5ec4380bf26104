"""A small parser that learnt from translations, and has a say in each tag and arc.

It knows the language's words and their order, but only as far as projected trees, and any of the
user's, show them. The model's own parser knows UD. Their distributions are multiplied, so that each
rules out the other's worst guesses.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from treegraft.corpus.conllu import MISSING
from treegraft.corpus.glosses import glosses_in
from treegraft.corpus.sentence import Sentence
from treegraft.model.components.base import Component, Score
from treegraft.model.components.induced_lexicon import InducedLexicon
from treegraft.model.damage import reading
from treegraft.model.decoding.mst import Scores
from treegraft.model.decoding.product import multiplied
from treegraft.settings import Rate
from treegraft.support.files import write_lines
from treegraft.support.record import Record

if TYPE_CHECKING:  # planning needs no torch
    from treegraft.model.nn.ensemble import Revise
    from treegraft.model.nn.network import Network

SAY = "projection-say.json"
OF_ANALYSED = 0.5  # the share of the weight that is left for a word with a person's tag or gloss


class Say(Record):
    """How much the small parser counts."""

    version: Literal[1] = 1
    weight: Rate  # of its log probabilities


@dataclass(frozen=True)
class ProjectedParser(Component):
    name = "projection"
    holds = "the commoner words of the translations, with their first and last letters"

    network: "Network"
    say: Say
    lexicon: InducedLexicon  # which knows how the translations are spelt

    def save(self, folder: Path) -> None:
        from treegraft.model.network_files import save_network

        save_network(self.network, folder, self.name, half=True)
        write_lines(folder / SAY, [self.say.model_dump_json()])

    @classmethod
    def load(cls, folder: Path, device: str, members: Sequence[object]) -> Self:
        """Load it for the CPU, on which it takes little time beside the model."""
        from treegraft.model.network_files import load_network
        from treegraft.model.nn.network import Network
        from treegraft.model.nn.part import Blueprint

        with reading(path := folder / SAY):
            say = Say.model_validate_json(path.read_bytes())
        network = load_network(
            folder, cls.name, lambda text: Network(Blueprint.model_validate_json(text))
        )
        return cls(network, say, InducedLexicon.load(folder, device, members))

    def reviser(self, sentences: Sequence[Sentence], score: Score) -> "Revise":
        from treegraft.model.nn.corpus import Corpus
        from treegraft.model.nn.ensemble import Ensemble

        read = [self.lexicon.as_spelt(sentence.words_only()) for sentence in sentences]
        own = Ensemble([self.network]).scores(Corpus.of(read))
        return lambda at, prediction: multiplied(prediction, own[at], self._weights(sentences[at]))

    def _weights(self, sentence: Sentence) -> Scores:
        """Return the small parser's weight for ROOT and each word."""
        words = zip(sentence.forms, sentence.tags, glosses_in(sentence), strict=True)
        analysed = [
            tag != MISSING or gloss not in ("", self.lexicon.gloss(form))
            for form, tag, gloss in words
        ]
        return self.say.weight * np.where([False, *analysed], OF_ANALYSED, 1)
