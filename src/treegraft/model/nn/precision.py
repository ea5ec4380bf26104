"""The arithmetic of matrix products: float32, bfloat16, or for parsing on a CPU, int8."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from treegraft.support.errors import InputError, suggest

PRECISIONS = ("float32", "bfloat16", "int8")
ROW_MULTIPLE = 64


def cpu_has(*features: str) -> bool:
    return any(torch.cpu.get_capabilities().get(feature) for feature in features)


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(False)
    return device.type == "cpu" and cpu_has("avx512_bf16", "amx_bf16")


def choose_precision(precision: str, device: torch.device) -> str:
    """Resolve and check a precision: `auto` is bfloat16 if the device has it, or else float32."""
    if precision == "auto":
        return "bfloat16" if _has_bfloat16(device) else "float32"
    check_precision(precision, device)
    return precision


def fastest_precision(device: torch.device) -> str:
    """Return the fastest precision for parsing on this device."""
    return "int8" if device.type == "cpu" and cpu_has("avx2") else choose_precision("auto", device)


def check_precision(precision: str, device: torch.device) -> None:
    """Raise `InputError` if the precision is unknown, or the device lacks instructions for it.

    Without those instructions, a lower precision would be slower than float32.
    """
    if precision not in PRECISIONS:
        raise InputError(f"unknown precision '{precision}'; {suggest(precision, PRECISIONS)}")
    on_gpu = device.type != "cpu"
    if precision == "bfloat16" and not _has_bfloat16(device):
        raise InputError(f"this {'GPU' if on_gpu else 'CPU'} has no bfloat16; use float32")
    if precision == "int8" and (on_gpu or not cpu_has("avx2")):
        raise InputError("int8 runs only on x86 CPUs with AVX2; use float32 or bfloat16")


def autocast(precision: str, device: torch.device) -> AbstractContextManager[Any]:
    """Return a context that autocasts if the precision is bfloat16. Weights stay in float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16")


def product_type(x: Tensor) -> torch.dtype:
    """Return the dtype for matrix products of `x`: bfloat16 under autocast, or else its own."""
    kind = x.device.type
    lower = torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind)
    return torch.bfloat16 if lower else x.dtype


class Bfloat16Linear(nn.Linear):
    """A linear layer for parsing, whose weights autocast would otherwise round for each batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        layer.to(torch.bfloat16)
        self.weight, self.bias = layer.weight, layer.bias

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.to(torch.bfloat16))


def round_to_bfloat16(module: nn.Module) -> None:
    """Replace the module's linear layers with `Bfloat16Linear`. Subclasses stay as they are."""
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, Bfloat16Linear(child))
        else:
            round_to_bfloat16(child)


def _rounded_product(rows: Tensor, weight: Tensor) -> Tensor:
    """Return `rows @ weight` in float32, computed in bfloat16 on a multiple of `ROW_MULTIPLE` rows.

    oneDNN compiles a bfloat16 product for each new shape, which takes as long as five products.
    """
    count = len(rows)
    padded = weight.new_empty(count + -count % ROW_MULTIPLE, len(weight))
    padded[:count], padded[count:] = rows, 0
    return (padded @ weight)[:count].float()


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.weight = weight
        product = _rounded_product(rows, weight.T)
        return product if bias is None else product.add_(bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _rounded_product(gradients[0], ctx.weight), None, None


class _FrozenLinear(nn.Module):
    """A frozen linear layer that takes and gives float32, and multiplies in bfloat16."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight.to(torch.bfloat16), layer.bias

    def forward(self, x: Tensor) -> Tensor:
        rows = _FrozenProduct.apply(x.flatten(0, -2), self.weight, self.bias)
        return rows if x.dim() == 2 else rows.unflatten(0, x.shape[:-1])


@contextmanager
def frozen_in_bfloat16(module: nn.Module) -> Iterator[None]:
    """Within this context, the module's frozen linear layers multiply in bfloat16.

    On a CPU this is far faster than autocast, which rounds the weights at each step, and slows
    the small products.
    """
    frozen = [
        (parent, name, child)
        for parent in module.modules()
        for name, child in parent.named_children()
        if type(child) is nn.Linear and not child.weight.requires_grad
    ]
    for parent, name, layer in frozen:
        setattr(parent, name, _FrozenLinear(layer))
    try:
        yield
    finally:
        for parent, name, layer in frozen:
            setattr(parent, name, layer)


def limit_onednn_caches() -> None:
    """Limit how many prepared operations oneDNN keeps, unless the user has set that.

    On a CPU it runs LSTMs, bfloat16 and int8, and prepares each for every new shape of batch. The
    default of 1,024 costs gigabytes. These variables are its only interface, and are read once.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "128")
