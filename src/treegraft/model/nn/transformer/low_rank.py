"""LoRA adapters for a transformer's linear layers (Hu et al. 2022)."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn

from treegraft.model.nn.fast.int8 import FloatLinear
from treegraft.model.nn.precision import product_type

_READS_GLOSSES = ContextVar[bool | Tensor]("reads glosses", default=False)


@contextmanager
def reading_glosses(rows: bool | Tensor) -> Iterator[None]:
    """Also apply the LoRA adapters for glosses, within this context and this thread.

    `rows` is true for all the input, false for none of it, or a mask `[row, 1]`.
    """
    token = _READS_GLOSSES.set(rows)
    try:
        yield
    finally:
        _READS_GLOSSES.reset(token)


class _Change(nn.Module):
    """A LoRA update `up @ down`, which starts at zero."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = FloatLinear(base.in_features, rank, bias=False)
        self.up = FloatLinear(rank, base.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def added(self, x: Tensor, y: Tensor) -> Tensor:
        """Add the update of `x` to `y` in place. Both are `[row, feature]`."""
        return y.addmm_(self.down(x), self.up.weight.T.to(y.dtype))


class LowRank(_Change):
    """A frozen linear layer with a LoRA adapter, and optionally a second adapter for glosses."""

    def __init__(self, base: nn.Linear, rank: int, gloss_rank: int) -> None:
        super().__init__(base, rank)
        self.base = base.requires_grad_(False)
        self.glosses = _Change(base, gloss_rank) if gloss_rank else None
        self.merged = False

    def forward(self, x: Tensor) -> Tensor:
        rows, glossed = x.flatten(0, -2).to(product_type(x)), _READS_GLOSSES.get()
        y = self.base(rows)
        if self.glosses and isinstance(glossed, Tensor):
            y = self._with_both(rows, y, self.glosses, glossed)
        else:
            y = y if self.merged else self.added(rows, y)
            y = self.glosses.added(rows, y) if self.glosses and glossed else y
        return y.unflatten(0, x.shape[:-1])

    def _with_both(self, x: Tensor, y: Tensor, glosses: _Change, glossed: Tensor) -> Tensor:
        """Add both adapters in one pair of products, that for glosses only in the masked rows."""
        down = torch.cat([self.down.weight, glosses.down.weight])
        up = torch.cat([self.up.weight, glosses.up.weight], dim=1)
        is_shared = torch.arange(len(down), device=x.device) < self.down.out_features
        return y.addmm_((x @ down.T) * (glossed | is_shared), up.T.to(y.dtype))


def add_low_rank(module: nn.Module, rank: int, gloss_rank: int = 0) -> None:
    """Add a LoRA adapter to each trainable linear layer, and freeze all other parameters."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and child.weight.requires_grad:
            setattr(module, name, LowRank(child, rank, gloss_rank))
        else:
            add_low_rank(child, rank, gloss_rank)
    for weight in module.parameters(recurse=False):
        weight.requires_grad_(False)


@torch.no_grad()
def merge_low_rank(module: nn.Module) -> None:
    """Merge each LoRA adapter into its base weights, after which it is free but cannot be saved.

    The adapters for glosses stay separate.
    """
    for part in module.modules():
        if isinstance(part, LowRank) and not part.merged:
            part.base.weight.addmm_(part.up.weight, part.down.weight)
            part.merged = True
            del part.up, part.down
