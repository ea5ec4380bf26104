"""The shared BiLSTM encoder."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn
from torch.backends import cudnn
from torch.nn import functional

from treegraft.model.dropout import drop_features, keep_mask
from treegraft.model.precision import Int8Linear
from treegraft.settings import ModelSettings

CUDNN_WITH_BFLOAT16 = 91300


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
                return self._dropping_states(functional.linear(x, input_weight, self.bias), state)
            state_weight = state_weight * keep_mask(state_weight, state_weight.shape, self.dropout)
        weights = [input_weight, state_weight, self.bias, torch.zeros_like(self.bias)]
        return (_cudnn if x.is_cuda else _fused)(
            x, [state[None], cell[None]], weights, self.training
        )

    def _dropping_states(self, projected: Tensor, state: Tensor) -> Tensor:
        """The paper's exact form: each sentence drops the same state features at every step."""
        keep = keep_mask(state, state.shape, self.dropout)

        def gates(last: Tensor, step: Tensor) -> Tensor:
            return step + functional.linear(last * keep, self.state_weight)

        return _step_by_step(projected.unbind(1), state, gates)


def _fused(x: Tensor, start: list[Tensor], weights: list[Tensor], training: bool) -> Tensor:
    return torch.lstm(
        x,
        start,
        weights,
        has_biases=True,
        num_layers=1,
        dropout=0.0,
        train=training,
        bidirectional=False,
        batch_first=True,
    )[0]


def _cudnn(x: Tensor, start: list[Tensor], weights: list[Tensor], training: bool) -> Tensor:
    """cuDNN takes its weights in one block. Autocast would run it in float16, which underflows."""
    lower = torch.is_autocast_enabled("cuda") and (cudnn.version() or 0) >= CUDNN_WITH_BFLOAT16
    dtype = torch.bfloat16 if lower else torch.float32
    block = torch.cat([weight.flatten() for weight in weights]).to(dtype)
    parts = block.split([weight.numel() for weight in weights])
    weights = [part.view_as(weight) for part, weight in zip(parts, weights, strict=True)]
    with torch.autocast(x.device.type, enabled=False):
        return _fused(x.to(dtype), [state.to(dtype) for state in start], weights, training)


class Int8LSTM(nn.Module):
    def __init__(self, trained: LSTM) -> None:
        super().__init__()
        self.size = trained.size
        self.from_input = Int8Linear(trained.input_weight, trained.bias)
        self.from_state = Int8Linear(trained.state_weight)

    def forward(self, x: Tensor) -> Tensor:
        # Projected a step at a time, the gates stay in the cache.
        projected = map(self.from_input, x.unbind(1))
        return _step_by_step(projected, x.new_zeros(len(x), self.size), self.from_state)


def _step_by_step(
    projected: Iterable[Tensor], state: Tensor, gates: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """`gates` takes the last state and a step's projected input."""
    cell = torch.zeros_like(state)
    states = []
    for step in projected:
        write, forget, value, read = gates(state, step).chunk(4, dim=1)
        cell = torch.addcmul(forget.sigmoid() * cell, write.sigmoid(), value.tanh())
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

    def quantise(self) -> None:
        for layers in (self.forwards, self.backwards):
            for index, layer in enumerate(layers):
                assert isinstance(layer, LSTM)
                layers[index] = Int8LSTM(layer)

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
