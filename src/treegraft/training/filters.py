"""Which of a teacher's arcs its students learn from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from operator import eq

import numpy as np
from numpy.typing import NDArray

from treegraft.corpus.conllu import MISSING, Sentence
from treegraft.settings import FilterSettings


class Filter(ABC):
    """A plugin's own rule."""

    @abstractmethod
    def keep(self, tree: Sentence) -> bool | Sequence[bool]:
        """Whether to learn from the tree, or from each word's arc."""


def trusted(
    tree: Sentence, votes: Sequence[Sentence], settings: FilterSettings
) -> NDArray[np.bool_]:
    """For each word. `votes` are the members' own trees, if agreement is asked for."""
    fits = settings.min_length <= len(tree) <= (settings.max_length or len(tree))
    keep = np.full(len(tree), fits)
    if settings.min_confidence:
        assert tree.confidence
        keep &= np.array(tree.confidence.words) >= settings.min_confidence
    if settings.min_agreement:
        same = [list(map(eq, _arcs(vote), _arcs(tree))) for vote in votes]
        keep &= np.mean(same, axis=0) >= settings.min_agreement
    return keep


def _arcs(tree: Sentence) -> Iterator[tuple[int | None, str]]:
    return zip(tree.heads, tree.relations, strict=True)


def only(tree: Sentence, keep: NDArray[np.bool_]) -> Sentence:
    """The other arcs become unknown. Their words stay, for the language-model objectives."""
    heads = [head if kept else None for head, kept in zip(tree.heads, keep, strict=True)]
    return tree.with_tree(heads, np.where(keep, tree.relations, MISSING).tolist())
