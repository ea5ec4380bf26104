"""Decoding a likely tree among those that obey UD's validation rules.

A rule about one arc lowers that arc's score. Where two arcs break a rule together, the one that
costs less to give up is banned, and the tree is decoded again. Punctuation is attached last.
"""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft.corpus.conllu import universal_relation
from treegraft.model.decoding.mst import Indices, Scores, best_tree_among, best_trees
from treegraft.model.decoding.validity import (
    LEFT_TO_RIGHT,
    PUNCT,
    Ban,
    Conflict,
    Tree,
    conflicts,
    external_tag,
    relation_allows_tag,
)

CANDIDATES = 8  # candidate heads per word, for which relations are scored
BANNED = -1e4
TAG_LIMIT = 3.0  # the most that changing a guessed tag can cost, as a log probability


class TreeScores(NamedTuple):
    """One sentence's log probabilities. ROOT is at place 0, and `root` is relation 0."""

    arcs: Scores  # [dependent, head]
    labels: Callable[[Indices], Scores]  # from heads [..., dependent], [..., dependent, relation]
    relations: tuple[str, ...]


class TagScores(NamedTuple):
    scores: Scores  # [place, tag]
    tags: tuple[str, ...]


def likeliest_tree(scores: TreeScores) -> tuple[list[int], list[str]]:
    """Decode heads and relations jointly, without UD's rules."""
    search = _Search(scores, None)
    return search.heads.tolist(), [scores.relations[label] for label in search.labels]


def valid_tree(
    scores: TreeScores,
    tags: Sequence[str | None],
    guesses: TagScores | None,
    feats: Sequence[Collection[str]],
) -> Tree:
    """Decode a likely tree that obeys UD's rules, as far as the candidate heads allow.

    A tag that is None becomes the best of the `guesses` that the word's relation allows.
    """
    external = list(map(external_tag, feats))
    fixed = [outer or own for outer, own in zip(external, tags, strict=True)]
    search = _Search(scores, _tag_costs(scores.relations, fixed, guesses))
    relations, found = [""] * len(tags), [tag or "" for tag in tags]
    arcs = np.full((2, len(tags)), -1)  # each word's head and label, when they were last checked
    broken: list[tuple[int, Conflict]] = []  # each with its head's first dependent, to sort by
    while True:
        before, arcs = arcs, np.stack([search.heads, search.labels])
        changed = np.flatnonzero((arcs != before).any(axis=0))
        for word, label in zip(changed.tolist(), search.labels[changed].tolist(), strict=True):
            relations[word] = scores.relations[label]
            if guesses and tags[word] is None:
                # With ExtPos, a word's own tag is unconstrained.
                allowed = _penalties(scores.relations, guesses.tags)[0 if external[word] else label]
                found[word] = guesses.tags[(guesses.scores[word] + allowed).argmax()]
        tree = Tree(search.heads.tolist(), relations, found, feats)
        # Check only around the changes. Marks are leaves, so that each can be attached anew.
        near = set(np.concatenate([changed, before[0, changed], arcs[0, changed]]).tolist())
        broken = [each for each in broken if each[1].head not in near]
        for conflict in conflicts(tree, marks_are_leaves=True, under=near):
            broken.append((tree.heads.index(conflict.head), conflict))
        broken.sort(key=itemgetter(0))
        if not any(search.settle(conflict.bans) for _, conflict in broken):
            return tree._replace(heads=_with_punctuation(tree, scores.arcs))


@lru_cache
def _penalties(relations: tuple[str, ...], tags: tuple[str, ...]) -> Scores:
    return np.where(
        [[relation_allows_tag(relation, tag) for tag in tags] for relation in relations], 0, BANNED
    )


def _tag_costs(
    relations: tuple[str, ...], tags: Sequence[str | None], guesses: TagScores | None
) -> Scores:
    """Return `[place, relation]`: the log-probability cost of a tag that the relation allows."""
    costs = np.zeros((len(tags), len(relations)))
    if guesses:
        losses = guesses.scores - guesses.scores.max(axis=1, keepdims=True)
        costs = (losses.clip(-TAG_LIMIT)[:, None] + _penalties(relations, guesses.tags)).max(axis=2)
    for word, tag in enumerate(tags):
        if tag is not None:
            costs[word] = _penalties(relations, (tag,))[:, 0]
    return costs


@lru_cache
def _among(relations: tuple[str, ...], *names: str) -> NDArray[np.bool_]:
    return np.array([universal_relation(relation) in names for relation in relations])


class _Search:
    """The best labelled tree, under the bans so far."""

    def __init__(self, scores: TreeScores, tag_costs: Scores | None) -> None:
        """Score the candidate arcs and decode a tree. Without `tag_costs`, no rule applies."""
        arcs, self.names = scores.arcs, scores.relations
        self.words = np.arange(len(arcs))
        ranks, tree = -arcs, best_trees(arcs[None], np.array([len(arcs)]))[0]
        ranks[self.words, tree] = -np.inf  # so that the candidates hold a tree
        self.candidates = np.argsort(ranks, axis=1)[:, :CANDIDATES].copy()
        labels = scores.labels(self.candidates.T).swapaxes(0, 1)
        is_root, from_root = np.arange(len(self.names)) == 0, self.candidates[..., None] == 0
        labels = np.where(is_root == from_root, np.where(from_root, 0, labels), -np.inf)
        # [dependent, candidate, relation]
        self.table = np.take_along_axis(arcs, self.candidates, 1)[..., None] + labels
        if tag_costs is not None:
            leftward = (self.candidates > self.words[:, None])[..., None]
            banned = leftward & _among(self.names, *sorted(LEFT_TO_RIGHT))
            banned |= _among(self.names, "goeswith")  # only a person can tell that it is a slip
            self.table += BANNED * banned + tag_costs[:, None]
        self.best, self.best_labels = self.table.max(axis=2), self.table.argmax(axis=2)
        self._take(*self._decode(self.best))

    def _decode(self, best: Scores) -> tuple[float, Indices]:
        """Return the best tree's score, and which of its candidates each word takes."""
        heads = best_tree_among(self.candidates, best)
        chosen = (self.candidates == heads[:, None]).argmax(axis=1)
        return best[self.words, chosen][1:].sum(), chosen

    def _take(self, score: float, chosen: Indices) -> None:
        self.score, self.heads = score, self.candidates[self.words, chosen]
        self.labels = self.best_labels[self.words, chosen]

    def settle(self, bans: Sequence[Ban]) -> bool:
        """Apply the cheapest of the bans. Return False if no candidate tree obeys any of them."""
        options = []
        for word, head, covers in bans:
            row, best = self.table[word].copy(), self.best.copy()
            arcs = (self.candidates[word] == head) | (head is None)
            row[np.ix_(arcs, list(map(covers, self.names)))] += BANNED
            best[word] = row.max(axis=1)
            options.append((*self._decode(best), word, row))
        score, chosen, word, row = max(options, key=lambda option: option[0])
        if score < self.score + BANNED / 2:
            return False
        self.table[word] = row
        self.best[word], self.best_labels[word] = row.max(axis=1), row.argmax(axis=1)
        self._take(score, chosen)
        return True


def _with_punctuation(tree: Tree, arcs: Scores) -> list[int]:
    """Return the heads, with each punctuation mark on its likeliest head that crosses no arc.

    A neighbouring word is always such a head.
    """
    heads, words = np.array(tree.heads), np.arange(len(arcs))
    is_mark = np.array([universal_relation(relation) == PUNCT for relation in tree.relations])
    is_mark[heads] = False  # or it could come to hang from its own dependent
    is_mark &= np.isfinite(arcs).sum(axis=1) > 1  # or its head is given
    attached = ~is_mark
    for mark in np.flatnonzero(is_mark):
        left, right = np.sort([words[attached], heads[attached]], axis=0)
        for head in np.argsort(-arcs[mark]):
            start, end = sorted((mark, head))
            within = (start < left) & (left < end), (start < right) & (right < end)
            crosses = (within[0] & (right > end)) | (within[1] & (left < start))
            if head and not is_mark[head] and not crosses.any():
                heads[mark], attached[mark] = head, True
                break
    return heads.tolist()
