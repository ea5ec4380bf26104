"""Linear layers in int8, by oneDNN's private operators."""

import logging
from functools import cache

import torch
from torch import Tensor, nn

from treegraft.nn import precision

MIDDLE = torch.tensor(128.5)  # of an unsigned byte, and a half since conversion rounds down


class Int8Linear(nn.Module):
    """Each row of the weights and of the input has its own scale, so rows stay independent.

    `bounded` inputs lie within ±1, as an LSTM's states do, and need none.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None = None, bounded: bool = False) -> None:
        super().__init__()
        self._bounded = bounded
        # Without VNNI, pairs of products are summed in 16 bits.
        levels = 127 if precision.cpu_has("avx512_vnni", "avx_vnni") else 63
        self._scales = _largest(weight.detach()) / levels
        rounded = (weight.detach() / self._scales).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if bias is None else bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        if self._bounded:
            return self._product(torch.add(MIDDLE, x, alpha=127), 1 / 127, self._bias)
        scales = _largest(x) / 127
        product = self._product(torch.addcdiv(MIDDLE, x, scales), 1.0, None)
        return torch.addcmul(self._bias, product, scales, out=product)

    def _product(self, shifted: Tensor, scale: float, bias: Tensor | None) -> Tensor:
        weight = self._weight, self._scales[:, 0], self._zeros, bias
        as_float = 1.0, 0, torch.float32, "none", (), ""
        rounded = shifted.to(torch.uint8)
        return torch.ops.onednn.qlinear_pointwise.default(rounded, scale, 128, *weight, *as_float)


def _largest(rows: Tensor) -> Tensor:
    return rows.abs().amax(dim=-1, keepdim=True).clamp_(min=1e-12)


@cache
def works() -> bool:
    """Whether this torch has the operators, and they mean what they did when this was written."""
    weight = torch.arange(12.0).view(3, 4)
    try:
        if torch.allclose(Int8Linear(weight)(torch.eye(4)), weight.T, atol=0.2):
            return True
    except (AttributeError, RuntimeError, TypeError):
        pass
    logging.getLogger("treegraft").warning("warning: this torch has no int8; parsing in float32")
    return False


def quantise_linear_layers(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            if name not in ("up", "down"):  # low-rank changes are too small to gain by it
                setattr(module, name, Int8Linear(child.weight, child.bias))
        else:
            quantise_linear_layers(child)
