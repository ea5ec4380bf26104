"""A small parser that learnt from translations, and has a say in each tag and arc.

It knows the language's words and their order, but only as far as projected trees show them. The
model's own parser knows UD. Their distributions are multiplied, so that each rules out the other's
worst guesses.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import NonNegativeInt

from treegraft.corpus.conllu import HEAD, MISSING, UPOS, universal_relation
from treegraft.corpus.glosses import glosses_in, with_plain_marks
from treegraft.corpus.sentence import Sentence
from treegraft.corpus.tokens import Token
from treegraft.model.components.base import Component
from treegraft.model.components.induced_lexicon import InducedLexicon
from treegraft.model.damage import reading
from treegraft.model.decoding.constrained import TagScores, TreeScores
from treegraft.model.decoding.mst import Indices, Scores
from treegraft.settings import Rate
from treegraft.support.files import write_lines
from treegraft.support.record import Record

if TYPE_CHECKING:  # planning needs no torch
    from treegraft.model.nn.heads.base import Prediction
    from treegraft.model.nn.network import Network

SAY = "projection-say.json"
HALVING_ARCS = 300  # once the model has learnt so many of a person's arcs, the weight is halved
OF_ANALYSED = 0.5  # the share of the weight that is left for a word with a person's tag or gloss


class Say(Record):
    """How much the small parser counts."""

    version: Literal[1] = 1
    weight: Rate  # of its log probabilities, in a model that has learnt from no person's trees
    arcs: NonNegativeInt = 0  # of a person's trees, that the model has learnt from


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
        """Load it for the CPU, which is the faster place for one sentence at a time."""
        from treegraft.model.network_files import load_network
        from treegraft.model.nn.network import Network
        from treegraft.model.nn.part import Blueprint

        with reading(path := folder / SAY):
            say = Say.model_validate_json(path.read_bytes())
        network = load_network(
            folder, cls.name, lambda text: Network(Blueprint.model_validate_json(text))
        )
        return cls(network, say, InducedLexicon.load(folder, device, members))

    def beside(self, trees: Sequence[Sentence]) -> Self:
        arcs = sum(head is not None for tree in trees for head in tree.heads)
        return replace(self, say=self.say.model_copy(update={"arcs": max(arcs, self.say.arcs)}))

    def revise(self, sentence: Sentence, prediction: "Prediction") -> "Prediction":
        own, weights = self._scores(sentence), self._weights(sentence)
        cells, scores = dict(prediction.cells), dict(prediction.scores)
        if UPOS in scores:
            scores[UPOS] = tags = _joint_tags(scores[UPOS], own[UPOS], weights)
            cells[UPOS] = [tags.tags[best] for best in tags.scores[1:].argmax(axis=1)]
        if HEAD in scores:
            scores[HEAD] = _joint_trees(scores[HEAD], own[HEAD], weights)
        return prediction._replace(cells=cells, scores=scores, confidence=None)

    def _scores(self, sentence: Sentence) -> Mapping[int, Any]:
        """Return the small parser's scores by column, for the words as it knows them."""
        from treegraft.model.nn.corpus import Corpus
        from treegraft.model.nn.ensemble import Ensemble

        forms = with_plain_marks(sentence.forms, [""] * len(sentence))
        words = Sentence.from_tokens([Token.of(self.lexicon.spelling(form)) for form in forms])
        found: dict[int, Any] = {}

        def keep(index: int, prediction: "Prediction") -> "Prediction":
            found.update(prediction.scores)
            return prediction

        Ensemble([self.network]).predict(Corpus.of([words]), revise=keep)
        return found

    def _weights(self, sentence: Sentence) -> Scores:
        """Return the small parser's weight for ROOT and each word, as a column."""
        words = zip(sentence.forms, sentence.tags, glosses_in(sentence), strict=True)
        analysed = [
            tag != MISSING or gloss not in ("", self.lexicon.gloss(form))
            for form, tag, gloss in words
        ]
        weight = self.say.weight * HALVING_ARCS / (HALVING_ARCS + self.say.arcs)
        return np.where([False, *analysed], OF_ANALYSED * weight, weight)[:, None]


def _product(main: Scores, small: Scores, weights: Scores) -> Scores:
    """Return the weighted product of two distributions, all as log probabilities."""
    joint = (1 - weights) * main + weights * np.nan_to_num(small)
    return (joint - np.logaddexp.reduce(joint, axis=-1, keepdims=True)).astype(main.dtype)


def _for_names(scores: Scores, known: Sequence[str], names: Sequence[str]) -> Scores:
    """Return the columns for `names`. One that is not `known` gets the row's lowest score."""
    widened = np.concatenate([scores, scores.min(axis=-1, keepdims=True)], axis=-1)
    return widened[..., [known.index(name) if name in known else -1 for name in names]]


def _joint_tags(main: TagScores, small: TagScores, weights: Scores) -> TagScores:
    theirs = _for_names(small.scores, small.tags, main.tags)
    return TagScores(_product(main.scores, theirs, weights), main.tags)


def _joint_trees(main: TreeScores, small: TreeScores, weights: Scores) -> TreeScores:
    universal = list(map(universal_relation, main.relations))

    def labels(heads: Indices) -> Scores:
        theirs = _for_names(small.labels(heads), small.relations, universal)
        return _product(main.labels(heads), theirs, weights)

    return TreeScores(_product(main.arcs, small.arcs, weights), labels, main.relations)
