"""A member's own UPOS tagger, for text that has no tags."""

from torch import Tensor, nn

from treegraft.model.dropout import drop_features
from treegraft.model.products import Linear
from treegraft.settings import ModelSettings


class Tagger(nn.Module):
    """It reads each word alone, so all that it knows of the context is a transformer's."""

    def __init__(self, input_size: int, tags: int, settings: ModelSettings) -> None:
        super().__init__()
        self.dropout = settings.scorer_dropout
        self.hidden = Linear(input_size, settings.tagger_size)
        self.output = Linear(settings.tagger_size, tags)

    def forward(self, x: Tensor) -> Tensor:
        """Log probabilities `[batch, position, tag]`, in the vocabulary's order."""
        hidden = self.hidden(drop_features(x, self.dropout, self.training)).relu()
        scores = self.output(drop_features(hidden, self.dropout, self.training))
        return scores.float().log_softmax(dim=2)
