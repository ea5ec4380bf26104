"""What the training loop and the model folder need of any network."""

import torch
from torch import Tensor, nn


class Learner(nn.Module):
    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def learnt_weights(self) -> dict[str, Tensor]:
        """A copy on the CPU of all that training changes."""
        return {
            name: parameter.detach().to("cpu", copy=True)
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        }

    def restore(self, weights: dict[str, Tensor]) -> None:
        learnt = {name for name, parameter in self.named_parameters() if parameter.requires_grad}
        if weights.keys() != learnt:
            raise ValueError("the weights are those of another network")
        self.load_state_dict(weights, strict=False)
