"""Heads that choose each word's cell among those seen in training."""

from collections.abc import Sequence
from typing import Self

from torch import Tensor

from treegraft.corpus.conllu import UPOS
from treegraft.errors import InputError
from treegraft.nn.batches import Batch, Dataset, Reader
from treegraft.nn.corpus import NO_TARGET, Corpus
from treegraft.nn.dropout import drop_features
from treegraft.nn.fast.products import Linear
from treegraft.nn.heads.base import Encoding, Head, Prediction, Sizes, Vote, cross_entropy
from treegraft.nn.part import Blueprint
from treegraft.nn.vocabulary import Vocabulary, known_values, numbered
from treegraft.settings import ModelSettings


class Classifier(Head):
    """One hidden layer, whose size is the head's setting, on the `words` of an encoding."""

    def __init__(self, vocabulary: Vocabulary, *, inputs: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.vocabulary, self.dropout = vocabulary, dropout
        self.hidden = Linear(inputs, hidden)
        self.output = Linear(hidden, len(vocabulary))

    @classmethod
    def vocabulary_of(cls, corpora: Sequence[Corpus], settings: ModelSettings) -> Vocabulary:
        return known_values(corpora, cls.column)

    @classmethod
    def build(cls, blueprint: Blueprint, sizes: Sizes) -> Self:
        settings, vocabulary = blueprint.settings, blueprint.vocabularies[cls.name]
        if not vocabulary:
            raise InputError(
                f"{cls.setting}: the training data leave that column empty; set it to 0"
            )
        hidden = getattr(settings, cls.setting)
        return cls(vocabulary, inputs=sizes.words, hidden=hidden, dropout=settings.scorer_dropout)

    def reader(self, data: Dataset) -> Reader:
        known = numbered(self.vocabulary, start=0)
        targets = data.column(self.column, lambda cell: known.get(cell, NO_TARGET))
        return lambda selection: {f"gold_{self.name}": targets[selection.rows]}

    def forward(self, encoding: Encoding) -> Tensor:
        """Log probabilities `[batch, position, value]`."""
        hidden = self.hidden(drop_features(encoding.words, self.dropout, self.training)).relu()
        scores = self.output(drop_features(hidden, self.dropout, self.training))
        return scores.float().log_softmax(dim=2)

    def loss(self, encoding: Encoding, batch: Batch) -> Tensor:
        return cross_entropy(self(encoding), batch[f"gold_{self.name}"], batch)

    @classmethod
    def decode(
        cls, vote: Vote, outputs: Sequence[Tensor], batch: Batch, temperature: float | None
    ) -> list[Prediction]:
        names = vote.names[vote.mean(outputs).argmax(dim=2).cpu().numpy()]
        lengths = enumerate(batch.host.lengths.tolist())
        return [Prediction({cls.column: names[row, 1:length].tolist()}) for row, length in lengths]


class Tagger(Classifier):
    """It reads each word alone, so all that it knows of the context is a transformer's."""

    name, setting, column = "tags", "tagger_size", UPOS
