"""The interface of an input."""

from abc import abstractmethod
from typing import ClassVar, Self

from torch import Tensor

from treegraft.nn.batches import Batch
from treegraft.nn.part import Blueprint, Part


class Input(Part):
    """Something that is known of each word. No position depends on another, or on its place."""

    size: int
    by_form: ClassVar[bool] = False  # it depends on the word's form alone

    @classmethod
    @abstractmethod
    def build(cls, blueprint: Blueprint) -> Self: ...

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """`[type, size]` if it goes `by_form`, and else `[batch, position, size]`."""
