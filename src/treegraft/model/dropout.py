"""The two kinds of dropout of Dozat and Manning (2017), on `[batch, position, feature]`."""

import torch
from torch import Tensor


def keep_mask(like: Tensor, shape: tuple[int, ...], rate: float) -> Tensor:
    """Zeros with probability `rate`, and elsewhere the factor that makes up for them."""
    return (torch.rand(shape, device=like.device) >= rate).to(like.dtype) / (1 - rate)


def drop_features(x: Tensor, rate: float, training: bool) -> Tensor:
    """Drop the same features at every position of a sentence."""
    return x * keep_mask(x, (x.shape[0], 1, x.shape[2]), rate) if training and rate else x


def drop_positions(x: Tensor, rate: float, training: bool) -> Tensor:
    """Drop all the features of some positions."""
    return x * keep_mask(x, (x.shape[0], x.shape[1], 1), rate) if training and rate else x
