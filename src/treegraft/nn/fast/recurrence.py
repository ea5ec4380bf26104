"""An LSTM's steps for parsing: in place, and with no padding. All else is a few large products.

For a large LSTM on a CPU, that is ahead of torch's fused kernel.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from treegraft.nn.encoders.packing import Packing


def _tanh_(x: Tensor) -> Tensor:
    """On AMD's CPUs, torch's tanh takes seven times as long as its sigmoid."""
    return x.add_(x).sigmoid_().add_(x).sub_(1)


def run_steps(
    gates: Tensor, start: Tensor, add_state: Callable[[Tensor, Tensor], object], packing: Packing
) -> Tensor:
    """A state for each row, without gradients. It overwrites `gates`.

    They come as each row's projected input, to which `add_state` adds the last state's share.
    """
    counts, size = packing.counts, start.shape[1]
    states, cells = gates.new_empty(2, len(start) + len(gates), size)
    states[: len(start)], cells[: len(start)] = start, 0
    state, *later_states = states.split([len(start), *counts])
    cell, *later_cells = cells.split([len(start), *counts])
    steps = gates.split(counts), *(part.split(counts) for part in gates.chunk(4, dim=1))
    from_zero = start.is_cpu and not start.any()
    for count, new_state, new_cell, step, write, forget, value, read in zip(
        counts, later_states, later_cells, *steps, strict=True
    ):
        if not from_zero:
            add_state(step, state[:count])
        from_zero = False
        value.add_(value)
        step.sigmoid_()
        value.add_(value).sub_(1)
        cell = torch.mul(forget, cell[:count], out=new_cell).addcmul_(write, value)
        state = _tanh_(new_state.copy_(cell)).mul_(read)
    return states[len(start) :]
