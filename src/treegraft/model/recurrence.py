"""The part of an LSTM that must go step by step, and its gradient.

All else is left to a few large products, and no padding is computed. For a large LSTM on a CPU,
that is ahead of torch's fused kernel.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from treegraft.model.packing import Packing
from treegraft.model.products import adding_product, product_type, summed_outer

# The first argument times the function's slope where it gives the second.
_through_sigmoid = torch.ops.aten.sigmoid_backward.grad_input
_through_tanh = torch.ops.aten.tanh_backward.grad_input


def _tanh_(x: Tensor) -> Tensor:
    """On AMD's CPUs, torch's tanh takes seven times as long as its sigmoid."""
    return x.add_(x).sigmoid_().add_(x).sub_(1)


def run_steps(
    gates: Tensor, start: Tensor, add_state: Callable[[Tensor, Tensor], object], packing: Packing
) -> tuple[Tensor, Tensor]:
    """States and cells, each after rows for the start. `gates` end up as their activations.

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
    return states, cells


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, start: Tensor, weight: Tensor, keep: Tensor | None, at: Packing
    ) -> Tensor:
        ctx.dtype = product_type(weight)
        add = adding_product(weight, ctx.dtype)

        def add_kept(total: Tensor, state: Tensor) -> None:
            add(total, state if keep is None else state * keep[: len(state)])

        gates = inputs.detach().to(start.dtype)
        states, cells = run_steps(gates, start, add_kept, at)
        ctx.save_for_backward(gates, states, cells, weight, keep)
        ctx.packing = at
        return states[len(start) :]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        gates, states, cells, weight, keep = ctx.saved_tensors
        packing: Packing = ctx.packing
        counts = packing.counts
        write, forget, value, read = gates.chunk(4, dim=1)
        squashed = _tanh_(cells[counts[0] :].clone())
        # How each gate's input moves the cell, or for the last gate the state.
        slopes = torch.empty_like(gates)
        to_write, to_forget, to_value, to_read = slopes.chunk(4, dim=1)
        _through_sigmoid(value, write, grad_input=to_write)
        _through_sigmoid(cells.index_select(0, packing.previous), forget, grad_input=to_forget)
        _through_tanh(write, value, grad_input=to_value)
        _through_sigmoid(squashed, read, grad_input=to_read)
        cell_slopes = _through_tanh(read, squashed, grad_input=squashed)

        of_cell = torch.zeros_like(states[: counts[0]])
        of_last = torch.zeros_like(of_cell)
        add = adding_product(weight.to(ctx.dtype).T, ctx.dtype)
        parts = gradient, cell_slopes, forget, slopes, slopes.unflatten(1, (4, -1))[:, :3], to_read
        steps = zip(counts, *(part.split(counts) for part in parts), strict=True)
        for count, given, cell_slope, kept, step, first_gates, last_gate in reversed(list(steps)):
            of_state, own = of_last[:count].add_(given), of_cell[:count]
            first_gates.mul_(own.addcmul_(of_state, cell_slope)[:, None])
            last_gate.mul_(of_state)
            own.mul_(kept)
            add(of_state.zero_(), step)
            if keep is not None:
                of_state.mul_(keep[:count])

        before = states.index_select(0, packing.previous)
        if keep is not None:
            before *= torch.cat([keep[:count] for count in counts])
        of_weight = summed_outer(slopes.to(ctx.dtype), before.to(ctx.dtype))
        return slopes, of_last, of_weight, None, None


def recur(
    inputs: Tensor, start: Tensor, weight: Tensor, keep: Tensor | None, packing: Packing
) -> Tensor:
    """A state for each row of the projected `inputs`, which it may overwrite.

    `start` and the dropout mask `keep` have a row for each sentence, longest first.
    """
    return _Recurrence.apply(inputs, start, weight, keep, packing)
