"""The deep biaffine scorers of Dozat and Manning (2017); section 3 of the paper."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from treegraft.model.attention import DistanceBias
from treegraft.model.dropout import drop_features
from treegraft.model.lstm import reorder
from treegraft.model.products import Linear

CACHED_ROWS = 256  # words whose products for every label fit a CPU's cache


class HeadAndDependent(nn.Module):
    """Each word as a head and as a dependent, with a last feature of 1 for the linear terms."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.layer = Linear(input_size, 2 * size)
        nn.init.xavier_uniform_(self.layer.weight)

    def forward(self, states: Tensor) -> list[Tensor]:
        both = drop_features(self.layer(states).relu(), self.dropout, self.training)
        return [functional.pad(role, (0, 1), value=1.0) for role in both.chunk(2, dim=2)]


def _bilinear(size: int, outputs: int) -> Linear:
    """Turns a dependent into what multiplies its head, once for each output."""
    layer = Linear(size + 1, outputs * (size + 1), bias=False)
    nn.init.zeros_(layer.weight)
    return layer


class ArcScorer(nn.Module):
    def __init__(self, input_size: int, size: int, dropout: float, max_distance: int = 0) -> None:
        super().__init__()
        self.bias = DistanceBias(max_distance, 1) if max_distance else None
        self.roles = HeadAndDependent(input_size, size, dropout)
        self.bilinear = _bilinear(size, 1)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        """Log probabilities `[batch, dependent, head]`. No word can head itself."""
        heads, dependents = self.roles(states)
        scores = (self.bilinear(dependents) @ heads.transpose(1, 2)).float()
        if self.bias:
            scores = scores + self.bias(states.shape[1])
        itself = torch.eye(states.shape[1], dtype=torch.bool, device=states.device)
        return scores.masked_fill(itself | ~present[:, None, :], -torch.inf).log_softmax(dim=2)


class LabelScorer(nn.Module):
    def __init__(self, input_size: int, size: int, labels: int, dropout: float) -> None:
        super().__init__()
        self.roles = HeadAndDependent(input_size, size, dropout)
        self.bilinear = _bilinear(size, labels)

    def forward(self, states: Tensor, heads: Tensor) -> Tensor:
        """Log probabilities `[batch, dependent, label]`, for the arcs from `heads` alone."""
        as_head, as_dependent = self.roles(states)
        roles = as_dependent.flatten(0, 1), reorder(as_head, heads).flatten(0, 1)
        part = CACHED_ROWS if states.is_cpu else len(roles[0])
        scores = torch.cat([*map(self._scores, *(role.split(part) for role in roles))])
        return scores.unflatten(0, heads.shape).float().log_softmax(dim=2)

    def _scores(self, dependents: Tensor, heads: Tensor) -> Tensor:
        by_label = self.bilinear(dependents).unflatten(1, (-1, heads.shape[1]))
        return (heads[:, None] @ by_label.transpose(1, 2)).squeeze(1)
