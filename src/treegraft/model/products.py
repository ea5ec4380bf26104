"""Matrix products, by the faster of torch's two libraries for a CPU.

Its default, MKL, leaves AVX-512 unused on AMD's CPUs, so with AVX-512 the large products go to
oneDNN. Without it MKL is the faster, but for an LSTM's steps, which have few rows.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

LARGE = 2**17  # weights; with fewer, oneDNN takes longer to prepare a product than it saves
WIDE = bool(torch.cpu.get_capabilities().get("avx512_f"))
_LAID_OUT = ContextVar[dict[tuple[Tensor, torch.dtype], Tensor]]("laid out")

# Each batch has a new shape, for which oneDNN and torch's wrapper both keep a prepared product.
# Their default of 1,024 costs gigabytes. Both read these variables at the first product.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")


def _suits_onednn(x: Tensor, weights: int) -> bool:
    return x.is_cpu and weights >= LARGE and torch.backends.mkldnn.is_available()


def _onednn(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise.default(x, weight, bias, "none", [], "")


def product_type(x: Tensor) -> torch.dtype:
    """The type in which products of `x` are to be computed now."""
    kind = x.device.type
    lower = torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind)
    return torch.bfloat16 if lower else x.dtype


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _onednn(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        of_x, of_weight, of_bias = ctx.needs_input_grad
        rows = gradient.flatten(0, -2)
        return (
            _onednn(gradient, weight.T) if of_x else None,
            summed_outer(rows, x.flatten(0, -2)) if of_weight else None,
            rows.sum(dim=0) if of_bias else None,
        )


@contextmanager
def unchanging_weights() -> Iterator[None]:
    """Inference, in which each matrix is laid out for oneDNN just once."""
    token = _LAID_OUT.set({})
    try:
        with torch.inference_mode():
            yield
    finally:
        _LAID_OUT.reset(token)


def _laid_out(weight: Tensor, dtype: torch.dtype) -> Tensor:
    known = _LAID_OUT.get({})
    if (weight, dtype) not in known:
        known[weight, dtype] = torch.ops.mkldnn._reorder_linear_weight(weight.to(dtype), 32)
    return known[weight, dtype]


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if not (WIDE and _suits_onednn(x, weight.numel()) and x.numel()):
        return functional.linear(x, weight, bias)
    dtype = product_type(weight)
    x, bias = x.to(dtype), None if bias is None else bias.to(dtype)
    if _LAID_OUT.get(None) is not None:
        return _onednn(x, _laid_out(weight, dtype), bias)
    return _Linear.apply(x, weight.to(dtype), bias)


def summed_outer(a: Tensor, b: Tensor) -> Tensor:
    """`a.T @ b`, without gradients."""
    if WIDE and _suits_onednn(a, a.shape[1] * b.shape[1]):
        return _onednn(a.T, b.contiguous().T)
    return a.T @ b


def adding_product(weight: Tensor, dtype: torch.dtype) -> Callable[[Tensor, Tensor], object]:
    """A function that adds `x @ weight.T` to `total`: for many small `x`, without gradients."""
    if _suits_onednn(weight, weight.numel()):
        blocked = _laid_out(weight, dtype)
        return lambda total, x: total.add_(_onednn(x.to(dtype), blocked))
    transposed = weight.to(dtype).T
    return lambda total, x: total.add_(x.to(dtype) @ transposed)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def use_fast_products(module: nn.Module) -> None:
    """For a module that is not ours."""
    for part in module.modules():
        if type(part) is nn.Linear:
            part.__class__ = Linear
