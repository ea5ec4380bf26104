"""How the recipes of networks name their data and their ensembles."""

from typing import Self

from treegraft.store.recipe import Ref
from treegraft.support.record import Record


class Data(Record):
    """A corpus, with the inputs that members need for it."""

    corpus: Ref
    vectors: Ref | None = None
    features: tuple[Ref, ...] = ()
    weight: float = 1.0
    language: str = ""  # only for a parser of several
    modelled: bool = True  # whether the language-model objectives train on it
    statistics: tuple[Ref, ...] = ()  # the features of the text that stands for its language
    sampling: float = 1.0  # its pool's sampling exponent
    passes: float = 1.0  # over it in an epoch; a part of a pass is a fresh sample
    pool: int = 0  # its pool's index, among a member's pools that have a `sampling`


class EnsembleSpec(Record):
    """The members of a round, and their weights in its ensemble."""

    members: tuple[Ref, ...]
    weights: tuple[float, ...]

    @classmethod
    def of(cls, member: str) -> Self:
        """Return the ensemble of a single member."""
        return cls(members=(member,), weights=(1.0,))
