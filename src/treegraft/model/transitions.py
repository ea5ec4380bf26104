"""Scores of labelled transitions (Guo and Fan, section 3.4), for any of the transition systems."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from treegraft.decoding.projectivity import lifted
from treegraft.decoding.transitions import (
    KINDS,
    LEFT,
    TRANSITION_SYSTEMS,
    Move,
    State,
    oracle,
)
from treegraft.model.batches import Batch
from treegraft.model.biaffine import HeadAndDependent
from treegraft.model.device import send
from treegraft.settings import ModelSettings

Rows = NDArray[np.int16]  # a row for each move: its place among the legal ones, itself, its pairs


def rows_of(state: State, moves: Iterable[Move]) -> list[tuple[int, ...]]:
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
        """The other moves have only label 0: a shift, a reduce, and the arc from ROOT."""
        return (self.kind >= LEFT) & (self.head != 0)

    def by_step(self, values: Tensor) -> Tensor:
        """`[step, place, ...]` from `[move, ...]`, with -inf where there is no move."""
        padded = values.new_full((*self.shape, *values.shape[1:]), -torch.inf)
        return padded.index_put((self.step, self.place), values)


class TransitionScorer(nn.Module):
    def __init__(self, input_size: int, labels: int, settings: ModelSettings) -> None:
        super().__init__()
        self.system = TRANSITION_SYSTEMS[settings.decoder]
        size, features = settings.arc_size + 1, settings.transition_features
        self.roles = HeadAndDependent(input_size, settings.arc_size, settings.scorer_dropout)
        # Not zeros, as in the graph parser: behind a ReLU they would get no gradient.
        self.weight = nn.Parameter(torch.randn(size, features, size) / size)
        self.output = nn.Linear(self.system.pair_count * features, len(KINDS) * labels)
        self._oracles: dict[bytes, tuple[Rows, NDArray[np.bool_]]] = {}

    def pair_features(self, states: Tensor) -> Tensor:
        """Equation 1 for all pairs, `[batch, head, dependent, feature]`. No step changes it."""
        heads, dependents = self.roles(states)
        halves = (heads @ self.weight.flatten(1)).view(len(heads), -1, heads.shape[2])
        features = halves @ dependents.transpose(1, 2)
        return features.unflatten(1, (heads.shape[1], -1)).transpose(2, 3)

    def forward(self, features: Tensor, steps: Steps) -> Tensor:
        """Log probabilities `[move, label]`: a softmax over each step's legal labelled moves."""
        picked = features[steps.sentence[:, None], steps.pairs[..., 0], steps.pairs[..., 1]]
        by_kind = self.output(picked.flatten(1).relu()).view(len(picked) * len(KINDS), -1)
        first = len(KINDS) * torch.arange(len(picked), device=picked.device)
        scores = by_kind.index_select(0, first + steps.kind).float()
        is_zero = torch.arange(scores.shape[1], device=scores.device) == 0
        scores = scores.masked_fill(steps.labelled[:, None] == is_zero, -torch.inf)
        totals = steps.by_step(scores.logsumexp(dim=1)).logsumexp(dim=1)
        return scores - totals.index_select(0, steps.step)[:, None]

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        """Of all the batch's oracle steps at once, each weighted as its sentence is."""
        heads, lengths = batch.host.heads.numpy(), batch.host.lengths.tolist()
        oracles = [self._oracle(row[:length]) for row, length in zip(heads, lengths, strict=True)]
        rows, right = map(np.concatenate, zip(*oracles, strict=True))
        sentences = np.repeat(np.arange(len(oracles)), [len(rows) for rows, _ in oracles])
        steps = Steps.of(rows, sentences, states.device)
        labels = batch.relations[steps.sentence, steps.dependent] * steps.labelled
        chosen = send(torch.from_numpy(np.flatnonzero(right)), states.device)
        scores = self(self.pair_features(states), steps).index_select(0, chosen)
        losses = functional.nll_loss(scores, labels[chosen], reduction="none")
        return (losses * batch.weights[steps.sentence[chosen]]).sum()

    def _oracle(self, heads: NDArray[np.int64]) -> tuple[Rows, NDArray[np.bool_]]:
        """A tree's steps, and which moves are the right ones. They serve every epoch."""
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
    """Each sentence's heads and labels. All the unfinished ones take each step together."""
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
    return [(state.heads[1:], own[1:]) for state, own in zip(states, labels, strict=True)]
