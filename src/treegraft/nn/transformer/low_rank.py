"""Low-rank changes to a transformer's matrices (LoRA; Hu et al. 2022)."""

import torch
from torch import Tensor, nn

from treegraft.nn.fast.products import Linear


class LowRank(nn.Module):
    """A frozen linear layer plus `up @ down`, which starts at zero."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base.requires_grad_(False)
        self.down = Linear(base.in_features, rank, bias=False)
        self.up = Linear(rank, base.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x: Tensor) -> Tensor:
        y = self.base(x)
        change = self.down(x).flatten(0, -2), self.up.weight.T.to(y.dtype)
        return torch.addmm(y.flatten(0, -2), *change).view_as(y)


def add_low_rank(module: nn.Module, rank: int) -> None:
    """In place of all else that was to be trained, train a change to each of those matrices."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and child.weight.requires_grad:
            setattr(module, name, LowRank(child, rank))
        else:
            add_low_rank(child, rank)
    for weight in module.parameters(recurse=False):
        weight.requires_grad_(False)


@torch.no_grad()
def merge_low_rank(module: nn.Module) -> None:
    """Add each change to its matrix, after which it costs nothing and cannot be saved."""
    for name, child in module.named_children():
        if isinstance(child, LowRank):
            child.base.weight.addmm_(child.up.weight, child.down.weight)
            setattr(module, name, child.base)
        else:
            merge_low_rank(child)
