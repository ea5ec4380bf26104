"""Linear layers in int8, by oneDNN's private operators."""

import logging
from collections.abc import Callable, Iterator
from functools import cache

import torch
from torch import Tensor, nn

from treegraft.model.nn import precision

# The unsigned byte that stands for 0: in general, and after a GELU, which is hardly negative.
MIDDLE, LOW = 128, 16
ROW_MULTIPLE = 16  # of a product, since oneDNN compiles code for each new shape


class FloatLinear(nn.Linear):
    """A linear layer that is never quantised, such as a LoRA factor, which is too small to gain."""


class Int8Linear(nn.Module):
    """A linear layer that quantises its weights and inputs to int8.

    Each row of the weights and of the input has its own scale, so rows stay independent. `bounded`
    inputs lie within ±1, as an LSTM's states do, and use a fixed scale.
    """

    def __init__(
        self, weight: Tensor, bias: Tensor | None = None, bounded: bool = False, zero: int = MIDDLE
    ) -> None:
        super().__init__()
        self._bounded, self._zero = bounded, zero
        self._scales = _weight_steps(weight.detach())
        rounded = (weight.detach() / self._scales).round_().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if bias is None else bias.detach()
        # The input is quantised as `x * factor + shift`.
        self._factor, self._shift = torch.ones(weight.shape[1]), torch.zeros(weight.shape[1])
        # Add 0.5, since conversion to uint8 rounds down. The offset is a row, since torch
        # vectorises with only one scalar operand.
        self._offset = torch.full(weight.shape[1:], zero + 0.5)

    def forward(self, x: Tensor) -> Tensor:
        if self._bounded:
            rounded = torch.add(self._offset, x, alpha=127).to(torch.uint8)
            return self._product(rounded, 1 / 127, self._bias)
        from treegraft.model.nn.fast import kernels

        rows = x.detach().flatten(0, -2).contiguous().numpy()
        count, size = rows.shape
        rounded = torch.empty(count + -count % ROW_MULTIPLE, size, dtype=torch.uint8)
        balance = self._factor.numpy(), self._shift.numpy()
        steps = kernels.round_rows(rows, *balance, self._zero, rounded.numpy())
        product = self._product(rounded, 1.0, None)[:count]
        kernels.scale_rows(product.numpy(), steps, self._bias.numpy())
        return product.unflatten(0, x.shape[:-1])

    def _product(self, rounded: Tensor, scale: float, bias: Tensor | None) -> Tensor:
        rows = rounded, scale, self._zero
        weight = self._weight, self._scales[:, 0], self._zeros, bias
        as_float = 1.0, 0, torch.float32, "none", (), ""
        return torch.ops.onednn.qlinear_pointwise.default(*rows, *weight, *as_float)


class BalancedLinear(Int8Linear):
    """An int8 layer for inputs with a few outlier features, which would leave the rest few levels.

    Each feature's mean moves into the bias, and a part of its spread into the weights (as in
    SmoothQuant; Xiao et al. 2023). In XLM-R this cuts the rounding error from 7% to 2%.
    """

    def __init__(self, layer: nn.Linear, typical: Tensor) -> None:
        weight = layer.weight.detach()
        spread, mean = torch.std_mean(typical.flatten(0, -2), dim=0)
        size = weight.square().mean(dim=0).sqrt_().clamp_(min=1e-6)
        balance = ((spread + spread.mean() / 2) / size).sqrt_().clamp_(min=1e-6)
        super().__init__(weight * balance, nn.functional.linear(mean, weight, layer.bias))
        self._factor, self._shift = 1 / balance, -mean / balance


def _weight_steps(weight: Tensor) -> Tensor:
    """Return the quantisation step of each row of the weights.

    Without VNNI, the products of two neighbours are summed in 16 bits, so their sum must fit too.
    """
    largest = weight.abs().amax(dim=1, keepdim=True)
    if not precision.cpu_has("avx512_vnni", "avx_vnni"):
        pairs = (weight[:, :-1] + weight[:, 1:]).abs_().amax(dim=1, keepdim=True)
        largest = torch.maximum(largest, pairs)
    return (largest / 127).clamp_(min=1e-12)


@cache
def works() -> bool:
    """Return whether torch's private int8 operators exist and work as expected. Warn if not."""
    weight = torch.arange(12.0).view(3, 4)
    try:
        if torch.allclose(Int8Linear(weight)(torch.eye(4)), weight.T, atol=0.2):
            return True
    except (AttributeError, RuntimeError, TypeError):
        pass
    logging.getLogger("treegraft").warning("warning: this torch has no int8; parsing in float32")
    return False


@torch.no_grad()
def quantise_linear_layers(module: nn.Module, run: Callable[[], object] = lambda: None) -> None:
    """Replace the module's linear layers, except each `FloatLinear`, with int8 layers.

    `run` passes calibration input through the module. The layers that it reaches are balanced,
    except those that read a GELU's output.
    """
    typical: dict[nn.Module, Tensor] = {}
    for _, _, layer in _linear_layers(module):
        layer.register_forward_pre_hook(lambda layer, given: typical.update({layer: given[0]}))
    run()
    for parent, name, layer in _linear_layers(module):
        setattr(parent, name, _rounded(layer, typical.pop(layer, None)))


def _rounded(layer: nn.Linear, typical: Tensor | None) -> Int8Linear:
    if typical is None:
        return Int8Linear(layer.weight, layer.bias)
    if layer.in_features > layer.out_features:  # a GELU's output gains nothing by balance
        return Int8Linear(layer.weight, layer.bias, zero=LOW)
    return BalancedLinear(layer, typical)


def _linear_layers(module: nn.Module) -> Iterator[tuple[nn.Module, str, nn.Linear]]:
    for name, child in module.named_children():
        if not isinstance(child, nn.Linear):
            yield from _linear_layers(child)
        elif not isinstance(child, FloatLinear):
            yield module, name, child
