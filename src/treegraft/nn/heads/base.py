"""The interface of a head, and how an ensemble's heads vote (section 4.3)."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from treegraft.corpus.confidence import Confidence
from treegraft.corpus.conllu import MISSING, Cells
from treegraft.nn.batches import Batch
from treegraft.nn.corpus import NO_TARGET
from treegraft.nn.part import Blueprint, Part
from treegraft.nn.vocabulary import Vocabulary, numbered


class Sizes(NamedTuple):
    """Of the two tensors of an `Encoding`."""

    words: int
    states: int


class Encoding:
    """What a head may read, as `[batch, position, size]`. Each is computed if it is asked for."""

    def __init__(
        self, batch: Batch, words: Callable[[], Tensor], states: Callable[[], Tensor]
    ) -> None:
        self.batch, self._words, self._states = batch, words, states

    @cached_property
    def words(self) -> Tensor:
        """The inputs that go by form, and a transformer's features: no column of annotation."""
        return self._words()

    @cached_property
    def states(self) -> Tensor:
        """The encoder's."""
        return self._states()


class Prediction(NamedTuple):
    """For one sentence."""

    cells: Cells
    confidence: Confidence | None = None
    scores: Mapping[int, Any] = {}  # by column, to revise it by; they hold on to a whole batch


class Head(Part):
    """It predicts a column, and owns its targets, loss and decoding. No unknown cell teaches."""

    column: ClassVar[int]
    overwrites: ClassVar[bool] = False  # or else it fills only the cells that are unknown
    vocabulary: Vocabulary

    @classmethod
    @abstractmethod
    def build(cls, blueprint: Blueprint, sizes: Sizes) -> Self: ...

    @abstractmethod
    def forward(self, encoding: Encoding) -> Tensor:
        """What `decode` needs of this member."""

    @abstractmethod
    def loss(self, encoding: Encoding, batch: Batch) -> Tensor:
        """A weighted sum over the words."""

    @classmethod
    @abstractmethod
    def decode(
        cls, vote: "Vote", outputs: Sequence[Tensor], batch: Batch, temperature: float | None
    ) -> list[Prediction]:
        """From each member's output. A `temperature` asks for confidences, and flattens them."""

    @classmethod
    def merge(cls, given: Sequence[str], guessed: Sequence[str]) -> Sequence[str]:
        """One sentence's column, for a head that does not overwrite."""
        return [
            guess if cell == MISSING else cell for cell, guess in zip(given, guessed, strict=True)
        ]


def cross_entropy(log_probabilities: Tensor, targets: Tensor, batch: Batch) -> Tensor:
    """The weighted sum over the words whose target is known."""
    by_word = log_probabilities.gather(2, targets.clamp(min=0)[..., None]).squeeze(2)
    return -(by_word.where(batch.is_word & (targets != NO_TARGET), 0) * batch["weights"]).sum()


class Vote:
    """The same head of each member. `names` are all their values, the first member's in place."""

    def __init__(self, heads: Sequence[Any], weights: Sequence[float]) -> None:
        self.heads, self.weights = heads, weights
        shared = numbered(list(dict.fromkeys(chain(*(head.vocabulary for head in heads)))), start=0)
        self.names = np.array(list(shared), dtype=object)
        self._columns = [[shared[name] for name in head.vocabulary] for head in heads]

    def mean(self, scores: Sequence[Tensor]) -> Tensor:
        """A member's last dimension has the names that it knows, and the result's has all."""
        if len(scores) == 1:
            return scores[0]
        widened = []
        for member, columns in zip(scores, self._columns, strict=True):
            widened.append(member.new_full((*member.shape[:-1], len(self.names)), -torch.inf))
            widened[-1][..., columns] = member
        return log_mean(widened, self.weights)


def log_mean(log_probabilities: Sequence[Tensor], weights: Sequence[float]) -> Tensor:
    """The logarithm of the weighted mean of the probabilities."""
    shares = np.log(np.divide(weights, sum(weights))).tolist()
    total = log_probabilities[0] + shares[0]
    for member, share in zip(log_probabilities[1:], shares[1:], strict=True):
        total = torch.logaddexp(total, member + share)
    return total
