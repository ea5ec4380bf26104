"""Scores of labelled transitions (Guo and Fan, section 3.4), for any of the transition systems."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from treegraft.corpus.conllu import DEPREL, HEAD
from treegraft.model.decoding.projectivity import lifted
from treegraft.model.decoding.transitions import (
    KINDS,
    LEFT,
    TRANSITION_SYSTEMS,
    Move,
    State,
    oracle,
)
from treegraft.model.nn.batches import Batch
from treegraft.model.nn.corpus import NO_TARGET
from treegraft.model.nn.device import send
from treegraft.model.nn.heads.base import Encoding, Prediction, Sizes, Vote
from treegraft.model.nn.heads.tree import HeadAndDependent, TreeHead
from treegraft.model.nn.part import Blueprint
from treegraft.model.nn.vocabulary import Vocabulary
from treegraft.settings import ModelSettings
from treegraft.support.errors import InputError

Rows = NDArray[np.int16]  # a row for each move, as `rows_of` builds it


def rows_of(state: State, moves: Iterable[Move]) -> list[tuple[int, ...]]:
    """Return a row for each move: its index among `moves`, its fields, and its word pairs."""
    return [(place, *move, *state.pairs(move)) for place, move in enumerate(moves)]


class Steps(NamedTuple):
    """The legal moves of many steps, end to end. Each field has an entry for each move."""

    step: Tensor
    sentence: Tensor
    place: Tensor
    kind: Tensor
    head: Tensor
    dependent: Tensor
    pairs: Tensor  # [move, pair, head or dependent]
    shape: tuple[int, int]  # steps, and the most moves of any

    @classmethod
    def of(cls, rows: Rows, sentences: NDArray[np.int64], device: torch.device) -> "Steps":
        step = np.cumsum(rows[:, 0] == 0) - 1
        table = send(torch.from_numpy(np.column_stack([step, sentences, rows])), device)
        step_of, sentence, place, kind, head, dependent = table[:, :6].unbind(1)
        shape = int(step[-1]) + 1, int(rows[:, 0].max()) + 1
        pairs = table[:, 6:].unflatten(1, (-1, 2))
        return cls(step_of, sentence, place, kind, head, dependent, pairs, shape)

    @property
    def labelled(self) -> Tensor:
        """A mask of the moves that take a label. Shift, reduce and ROOT's arc have only label 0."""
        return (self.kind >= LEFT) & (self.head != 0)

    def by_step(self, values: Tensor) -> Tensor:
        """Arrange `[move, ...]` as `[step, place, ...]`, with -inf where there is no move."""
        padded = values.new_full((*self.shape, *values.shape[1:]), -torch.inf)
        return padded.index_put((self.step, self.place), values)


class TransitionScorer(nn.Module):
    def __init__(
        self, *, inputs: int, size: int, features: int, pairs: int, labels: int, dropout: float
    ) -> None:
        super().__init__()
        self.roles = HeadAndDependent(inputs, size, dropout)
        # Not zeros, as in the graph parser: behind a ReLU they would get no gradient.
        self.weight = nn.Parameter(torch.randn(size + 1, features, size + 1) / (size + 1))
        self.output = nn.Linear(pairs * features, len(KINDS) * labels)

    def pair_features(self, states: Tensor) -> Tensor:
        """Compute equation 1 for all word pairs, as `[batch, head, dependent, feature]`.

        The features are the same at every step.
        """
        heads, dependents = self.roles(states)
        halves = (heads @ self.weight.flatten(1)).view(len(heads), -1, heads.shape[2])
        features = halves @ dependents.transpose(1, 2)
        return features.unflatten(1, (heads.shape[1], -1)).transpose(2, 3)

    def forward(self, features: Tensor, steps: Steps) -> Tensor:
        """Return log probabilities `[move, label]`, normalised over each step's legal moves."""
        picked = features[steps.sentence[:, None], steps.pairs[..., 0], steps.pairs[..., 1]]
        by_kind = self.output(picked.flatten(1).relu()).view(len(picked) * len(KINDS), -1)
        first = len(KINDS) * torch.arange(len(picked), device=picked.device)
        scores = by_kind.index_select(0, first + steps.kind).float()
        is_zero = torch.arange(scores.shape[1], device=scores.device) == 0
        scores = scores.masked_fill(steps.labelled[:, None] == is_zero, -torch.inf)
        totals = steps.by_step(scores.logsumexp(dim=1)).logsumexp(dim=1)
        return scores - totals.index_select(0, steps.step)[:, None]


class TransitionHead(TreeHead):
    def __init__(
        self, vocabulary: Vocabulary, subtypes: bool, system: type[State], scorer: TransitionScorer
    ) -> None:
        super().__init__(vocabulary, subtypes)
        self.system, self.scorer = system, scorer
        self._oracles: dict[bytes, tuple[Rows, NDArray[np.bool_]]] = {}

    @classmethod
    def is_on(cls, settings: ModelSettings) -> bool:
        return settings.decoder != "graph"

    @classmethod
    def build(cls, blueprint: Blueprint, sizes: Sizes) -> Self:
        settings, vocabulary = blueprint.settings, blueprint.vocabularies[cls.name]
        system = TRANSITION_SYSTEMS[settings.decoder]
        scorer = TransitionScorer(
            inputs=sizes.states,
            size=settings.arc_size,
            features=settings.transition_features,
            pairs=system.pair_count,
            labels=len(vocabulary),
            dropout=settings.scorer_dropout,
        )
        return cls(vocabulary, settings.subtypes, system, scorer)

    def forward(self, encoding: Encoding) -> Tensor:
        return self.scorer.pair_features(encoding.states)

    def loss(self, encoding: Encoding, batch: Batch) -> Tensor:
        """Return the loss of all the batch's oracle steps, which are scored at once.

        A tree with an unknown head has no oracle, and is skipped.
        """
        host, features = batch.host, self(encoding)
        trees = [
            row[:n] for row, n in zip(host["heads"].numpy(), host.lengths.tolist(), strict=True)
        ]
        oracles = {n: self._oracle(tree) for n, tree in enumerate(trees) if NO_TARGET not in tree}
        if not oracles:
            return 0 * features.sum()
        rows, right = map(np.concatenate, zip(*oracles.values(), strict=True))
        sentences = np.repeat(list(oracles), [len(rows) for rows, _ in oracles.values()])
        steps = Steps.of(rows, sentences, features.device)
        chosen = send(torch.from_numpy(np.flatnonzero(right)), features.device)
        scores = self.scorer(features, steps).index_select(0, chosen)
        words = steps.sentence[chosen], steps.dependent[chosen]
        labels = batch["relations"][words] * steps.labelled[chosen]
        of_label = scores.gather(1, labels.clamp(min=0)[:, None]).squeeze(1)
        by_move = of_label.where(labels != NO_TARGET, scores.logsumexp(dim=1))
        return -(by_move * batch["weights"][words]).sum()

    @classmethod
    def decode(
        cls, vote: Vote, outputs: Sequence[Tensor], batch: Batch, temperature: float | None
    ) -> list[Prediction]:
        """Parse greedily, averaging the members' probabilities of labelled moves at each step."""
        if temperature:
            raise InputError("this model is a transition parser, so it has no confidences")
        members = list(zip(vote.heads, outputs, strict=True))

        def score(steps: Steps) -> Tensor:
            return vote.mean([head.scorer(features, steps) for head, features in members])

        lengths = batch.host.lengths.tolist()
        trees = parse_greedily(vote.heads[0].system, lengths, score, outputs[0].device)
        return [Prediction({HEAD: h, DEPREL: vote.names[labels].tolist()}) for h, labels in trees]

    def _oracle(self, heads: NDArray[np.int64]) -> tuple[Rows, NDArray[np.bool_]]:
        """Return the legal moves at each of a tree's oracle steps, and a mask of the right ones.

        The result is cached for later epochs.
        """
        if (key := heads.tobytes()) not in self._oracles:
            state, rows, right = self.system(len(heads) - 1), [], []
            for moves, move in oracle(state, lifted(heads.tolist())):
                rows += rows_of(state, moves)
                right += [other is move for other in moves]
            self._oracles[key] = np.array(rows, np.int16), np.array(right)
        return self._oracles[key]


def parse_greedily(
    system: type[State],
    lengths: Sequence[int],
    score: Callable[[Steps], Tensor],
    device: torch.device,
) -> list[tuple[list[int], list[int]]]:
    """Return each sentence's heads and label ids. Unfinished sentences take each step together."""
    states = [system(length - 1) for length in lengths]
    labels = [[0] * length for length in lengths]
    legal = {sentence: state.moves() for sentence, state in enumerate(states)}
    while legal := {sentence: moves for sentence, moves in legal.items() if moves}:
        rows = [row for index, moves in legal.items() for row in rows_of(states[index], moves)]
        sentences = np.repeat(list(legal), [len(moves) for moves in legal.values()])
        steps = Steps.of(np.array(rows, np.int16), sentences, device)
        scores = steps.by_step(score(steps))
        for sentence, best in zip(legal, scores.flatten(1).argmax(dim=1).tolist(), strict=True):
            place, label = divmod(best, scores.shape[2])
            move = legal[sentence][place]
            if move.kind >= LEFT:
                labels[sentence][move.dependent] = label
            states[sentence].apply(move)
            legal[sentence] = states[sentence].moves()
    return [(state.heads[1:], found[1:]) for state, found in zip(states, labels, strict=True)]
