"""The arithmetic of matrix products: float32, bfloat16, or for parsing on a CPU, int8."""

from contextlib import AbstractContextManager
from typing import Any

import torch
from torch import Tensor, nn

from treegraft.errors import InputError, suggest

PRECISIONS = ("float32", "bfloat16", "int8")
MIDDLE = torch.tensor(128.5)  # of an unsigned byte, and a half since conversion rounds down


def _cpu_has(*features: str) -> bool:
    return any(torch.cpu.get_capabilities().get(feature) for feature in features)


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(False)
    return _cpu_has("avx512_bf16", "amx_bf16")


def choose_precision(precision: str, device: torch.device) -> str:
    """A setting's value, where `auto` is bfloat16 on hardware that has it."""
    if precision == "auto":
        return "bfloat16" if _has_bfloat16(device) else "float32"
    check_precision(precision, device)
    return precision


def check_precision(precision: str, device: torch.device) -> None:
    """Without the instructions for it, a lower precision would be the slower one."""
    if precision not in PRECISIONS:
        raise InputError(f"unknown precision '{precision}'; {suggest(precision, PRECISIONS)}")
    on_gpu = device.type == "cuda"
    if precision == "bfloat16" and not _has_bfloat16(device):
        raise InputError(f"this {'GPU' if on_gpu else 'CPU'} has no bfloat16; use float32")
    if precision == "int8" and (on_gpu or not _cpu_has("avx2")):
        raise InputError("int8 runs only on x86 CPUs with AVX2; use float32 or bfloat16")


def computing_in(precision: str, device: torch.device) -> AbstractContextManager[Any]:
    """Products in bfloat16 if that is the precision. Weights stay in float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16")


class Int8Linear(nn.Module):
    """Each row of the weights and of the input has its own scale, so rows stay independent.

    `bounded` inputs lie within ±1, as an LSTM's states do, and need none.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None = None, bounded: bool = False) -> None:
        super().__init__()
        self._bounded = bounded
        # Without VNNI, pairs of products are summed in 16 bits.
        levels = 127 if _cpu_has("avx512_vnni", "avx_vnni") else 63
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


def quantise_linear_layers(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Int8Linear(child.weight, child.bias))
        else:
            quantise_linear_layers(child)
