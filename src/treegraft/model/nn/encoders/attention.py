"""A self-attention encoder that sees the distance between words, and optionally their order.

A BiLSTM learns the source's word order, and that misleads it in languages with another.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from treegraft.model.nn.device import send
from treegraft.model.nn.dropout import drop_features
from treegraft.model.nn.fast.int8 import quantise_linear_layers
from treegraft.settings import ModelSettings

BIAS_SCALE = 8.0  # Adam's steps are too small for a bias that must grow to several units


class DistanceBias(nn.Module):
    """A learnt score for each distance up to a limit, and one for pairs with ROOT."""

    def __init__(self, limit: int, outputs: int, signed: bool) -> None:
        super().__init__()
        self.limit, self.signed = limit, signed
        distances = 2 * limit + 1 if signed else limit + 1
        self.weight = nn.Parameter(torch.zeros(outputs, distances + 1))

    def forward(self, length: int) -> Tensor:
        """Return the bias for every pair of positions, as `[output, position, position]`."""
        weight = BIAS_SCALE * self.weight
        offsets = torch.arange(length - 1, -length, -1, device=weight.device)
        offsets = offsets.clamp(-self.limit, self.limit)
        by_offset = weight.index_select(1, offsets + self.limit if self.signed else offsets.abs())
        bias = by_offset.unfold(1, length, 1).flip(1).contiguous()  # each row is the last, shifted
        bias[:, 0] = bias[:, :, 0] = weight[:, -1:]
        return bias


class _Layer(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        size = settings.attention_size
        self.heads, self.dropout = settings.attention_heads, settings.layer_dropout
        self.bias = DistanceBias(settings.max_distance, self.heads, settings.signed_distance)
        self.roles = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, 3 * size))
        self.merge = nn.Linear(size, size)
        self.feed = nn.Sequential(
            nn.LayerNorm(size), nn.Linear(size, 2 * size), nn.ReLU(), nn.Linear(2 * size, size)
        )

    def forward(self, x: Tensor, padding: Tensor) -> Tensor:
        queries, keys, values = (
            self.roles(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        bias = self.bias(x.shape[1]).masked_fill(padding[:, None, None, :], -torch.inf)
        read = functional.scaled_dot_product_attention(queries, keys, values, attn_mask=bias)
        merged = self.merge(read.transpose(1, 2).flatten(2))
        x = x + drop_features(merged, self.dropout, self.training)
        return x + drop_features(self.feed(x), self.dropout, self.training)


class AttentionEncoder(nn.Module):
    def __init__(self, input_size: int, settings: ModelSettings) -> None:
        super().__init__()
        self.input_size, self.size = input_size, settings.attention_size
        self.project = nn.Linear(input_size, self.size)
        self.layers = nn.ModuleList(_Layer(settings) for _ in range(settings.attention_layers))
        self.norm = nn.LayerNorm(self.size)

    def quantise(self) -> None:
        quantise_linear_layers(self)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        """Encode padded `[batch, position, feature]` inputs. `lengths` are on the host.

        Features missing from the end of `x` count as zeros.
        """
        padding = send(torch.arange(x.shape[1]) >= lengths[:, None], x.device)
        if x.shape[2] < self.input_size:
            x = functional.pad(x, (0, self.input_size - x.shape[2]))
        x = self.project(x).float()
        for layer in self.layers:
            x = layer(x, padding)
        return self.norm(x)
