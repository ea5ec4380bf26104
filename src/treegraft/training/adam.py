"""Adam with gradient clipping, in one fused pass over the weights.

`torch.optim.Adam` would import torch's compiler, which takes longer than many a job's training.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

from treegraft.settings import LoopSettings


class Adam:
    def __init__(self, groups: Mapping[float, Sequence[Tensor]], settings: LoopSettings) -> None:
        """`groups` has the weights that start at each learning rate."""
        self.groups, self.settings = groups, settings
        self.weights = [weight for group in groups.values() for weight in group]
        self.factor = self.cycle = 1.0  # both multiply every rate
        self._moments = {
            weight: (torch.zeros_like(weight), torch.zeros_like(weight), weight.new_zeros(()))
            for weight in self.weights
        }

    def forget_gradients(self) -> None:
        for weight in self.weights:
            weight.grad = None

    @torch.no_grad()
    def step(self) -> None:
        settings = self.settings
        gradients = {weight: weight.grad for weight in self.weights if weight.grad is not None}
        norm = torch.nn.utils.get_total_norm(gradients.values(), foreach=True)
        for rate, group in self.groups.items():
            weights = [weight for weight in group if weight in gradients]
            means, squares, steps = ([self._moments[w][part] for w in weights] for part in range(3))
            adam(
                weights,
                [gradients[weight] for weight in weights],
                means,
                squares,
                [],
                steps,
                fused=True,
                grad_scale=(norm / settings.clip).clamp(min=1),
                lr=rate * self.factor * self.cycle,
                beta1=settings.adam_betas[0],
                beta2=settings.adam_betas[1],
                eps=settings.adam_epsilon,
                weight_decay=0,
                amsgrad=False,
                maximize=False,
            )
        self.factor *= settings.decay

    def state(self) -> dict[str, Any]:
        return {"factor": self.factor, "moments": list(self._moments.values())}

    def resume(self, state: Mapping[str, Any]) -> None:
        self.factor = state["factor"]
        for own, saved in zip(self._moments.values(), state["moments"], strict=True):
            for tensor, value in zip(own, saved, strict=True):
                tensor.copy_(value)
