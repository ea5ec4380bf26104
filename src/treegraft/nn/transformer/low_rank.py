"""Low-rank changes to a transformer's matrices (LoRA; Hu et al. 2022)."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn

from treegraft.nn.fast.products import LowRankFactor

_READS_GLOSSES = ContextVar("reads glosses", default=False)
reads_glosses = _READS_GLOSSES.get


@contextmanager
def reading_glosses() -> Iterator[None]:
    """In this thread, the changes that are for glosses count too."""
    token = _READS_GLOSSES.set(True)
    try:
        yield
    finally:
        _READS_GLOSSES.reset(token)


class _Change(nn.Module):
    """`up @ down`, which starts at zero."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = LowRankFactor(base.in_features, rank, bias=False)
        self.up = LowRankFactor(rank, base.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def added(self, x: Tensor, y: Tensor) -> Tensor:
        change = self.down(x).flatten(0, -2), self.up.weight.T.to(y.dtype)
        return torch.addmm(y.flatten(0, -2), *change).view_as(y)


class LowRank(_Change):
    """A frozen linear layer plus a change, and perhaps a second one for glosses."""

    def __init__(self, base: nn.Linear, rank: int, gloss_rank: int) -> None:
        super().__init__(base, rank)
        self.base = base.requires_grad_(False)
        self.glosses = _Change(base, gloss_rank) if gloss_rank else None
        self.merged = False

    def forward(self, x: Tensor) -> Tensor:
        y = self.base(x) if self.merged else self.added(x, self.base(x))
        return self.glosses.added(x, y) if self.glosses and reads_glosses() else y


def add_low_rank(module: nn.Module, rank: int, gloss_rank: int = 0) -> None:
    """In place of all else that was to be trained, train a change to each of those matrices."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and child.weight.requires_grad:
            setattr(module, name, LowRank(child, rank, gloss_rank))
        else:
            add_low_rank(child, rank, gloss_rank)
    for weight in module.parameters(recurse=False):
        weight.requires_grad_(False)


@torch.no_grad()
def merge_low_rank(module: nn.Module) -> None:
    """Add each change to its matrix, after which it costs nothing and cannot be saved."""
    for part in module.modules():
        if isinstance(part, LowRank) and not part.merged:
            part.base.weight.addmm_(part.up.weight, part.down.weight)
            part.merged = True
            del part.up, part.down
