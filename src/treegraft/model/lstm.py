"""The shared BiLSTM encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from treegraft.model.dropout import drop_features, keep_mask
from treegraft.settings import ModelSettings


class LSTM(nn.Module):
    """One layer in one direction, over padded `[batch, position, feature]`."""

    def __init__(self, input_size: int, size: int, settings: ModelSettings) -> None:
        super().__init__()
        self.size = size
        self.dropout = settings.recurrent_dropout
        self.dropout_on = settings.recurrent_dropout_on
        self.input_weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(4 * size, input_size)))
        self.state_weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(4 * size, size)))
        self.bias = nn.Parameter(torch.zeros(4 * size))

    def forward(self, x: Tensor, state: Tensor | None = None) -> Tensor:
        """Features missing from the end of `x` count as zeros, and cost nothing."""
        input_weight = self.input_weight[:, : x.shape[2]].contiguous()
        state_weight: Tensor = self.state_weight
        cell = x.new_zeros(len(x), self.size)
        state = cell if state is None else state
        if self.training and self.dropout:
            if self.dropout_on == "states":
                return self._step_by_step(functional.linear(x, input_weight, self.bias), state)
            state_weight = state_weight * keep_mask(x, state_weight.shape, self.dropout)
        weights = [input_weight, state_weight, self.bias, torch.zeros_like(self.bias)]
        return torch.lstm(
            x,
            [state[None], cell[None]],
            weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=self.training,
            bidirectional=False,
            batch_first=True,
        )[0]

    def _step_by_step(self, projected: Tensor, state: Tensor) -> Tensor:
        """The paper's exact form: each sentence drops the same state features at every step."""
        keep = keep_mask(state, state.shape, self.dropout)
        cell = torch.zeros_like(state)
        states = []
        for step in projected.unbind(1):
            gates = step + functional.linear(state * keep, self.state_weight)
            write, forget, value, read = gates.chunk(4, dim=1)
            cell = forget.sigmoid() * cell + write.sigmoid() * value.tanh()
            state = read.sigmoid() * cell.tanh()
            states.append(state)
        return torch.stack(states, dim=1)


class BiLSTM(nn.Module):
    """Reads backwards by reversing each sentence inside its padding.

    Packed sequences would do the same, but they miss the fused kernel on CPUs.
    """

    def __init__(self, input_size: int, settings: ModelSettings) -> None:
        super().__init__()
        self.size = 2 * settings.lstm_size
        self.dropout = settings.layer_dropout
        sizes = [input_size] + [self.size] * (settings.lstm_layers - 1)
        self.forwards = nn.ModuleList(LSTM(size, settings.lstm_size, settings) for size in sizes)
        self.backwards = nn.ModuleList(LSTM(size, settings.lstm_size, settings) for size in sizes)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        positions = torch.arange(x.shape[1], device=x.device)
        mirrored = lengths[:, None] - 1 - positions
        mirrored = mirrored.where(mirrored >= 0, positions)
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            x = torch.cat([forwards(x), reorder(backwards(reorder(x, mirrored)), mirrored)], dim=2)
            x = drop_features(x, self.dropout, self.training)
        return x


def reorder(x: Tensor, positions: Tensor) -> Tensor:
    """`x[b, positions[b, p]]` at each `[b, p]`. It copies whole rows, unlike `gather`."""
    rows = positions + x.shape[1] * torch.arange(len(x), device=x.device)[:, None]
    return x.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, positions.shape)
