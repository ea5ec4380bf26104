"""The weighted product of two predictions for a sentence, in which each can veto the other."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from treegraft.corpus.conllu import HEAD, UPOS, universal_relation
from treegraft.model.decoding.constrained import TagScores, TreeScores
from treegraft.model.decoding.mst import Indices, Scores

if TYPE_CHECKING:  # planning needs no torch
    from treegraft.model.nn.heads.base import Prediction


def multiplied(main: "Prediction", other: Mapping[int, Any], weights: Scores) -> "Prediction":
    """Return `main` with its scores for tags and arcs multiplied by `other`, which are by column.

    `weights` are the other's share, for ROOT and each word. The tree is left to be decoded again.
    """
    cells, scores, column = dict(main.cells), dict(main.scores), weights[:, None]
    if UPOS in scores:
        scores[UPOS] = tags = _joint_tags(scores[UPOS], other[UPOS], column)
        cells[UPOS] = [tags.tags[best] for best in tags.scores[1:].argmax(axis=1)]
    if HEAD in scores:
        scores[HEAD] = _joint_trees(scores[HEAD], other[HEAD], column)
    return main._replace(cells=cells, scores=scores, confidence=None)


def _product(main: Scores, other: Scores, weights: Scores) -> Scores:
    """Return the weighted product of two distributions, all as log probabilities."""
    joint = (1 - weights) * main + weights * np.nan_to_num(other)
    return (joint - np.logaddexp.reduce(joint, axis=-1, keepdims=True)).astype(main.dtype)


def _places(names: Sequence[str], known: Sequence[str]) -> list[int]:
    """Return where each name, or else its universal part, is in `known`, or else -1."""
    places = {name: place for place, name in enumerate(known)}
    return [places.get(name, places.get(universal_relation(name), -1)) for name in names]


def _columns(scores: Scores, places: list[int]) -> Scores:
    """Return the columns at these places. For -1, each row gives its lowest score."""
    return np.concatenate([scores, scores.min(axis=-1, keepdims=True)], axis=-1)[..., places]


def _joint_tags(main: TagScores, other: TagScores, weights: Scores) -> TagScores:
    theirs = _columns(other.scores, _places(main.tags, other.tags))
    return TagScores(_product(main.scores, theirs, weights), main.tags)


def _joint_trees(main: TreeScores, other: TreeScores, weights: Scores) -> TreeScores:
    places = _places(main.relations, other.relations)

    def labels(heads: Indices) -> Scores:
        return _product(main.labels(heads), _columns(other.labels(heads), places), weights)

    return TreeScores(_product(main.arcs, other.arcs, weights), labels, main.relations)
