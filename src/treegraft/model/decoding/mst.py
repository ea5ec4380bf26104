"""The best dependency tree with exactly one root, in quadratic time.

This is Chu-Liu-Edmonds in Tarjan's form for dense graphs. Arcs from ROOT are ignored until all
words have been contracted into one node, so the tree takes exactly one of them (Gabow and Tarjan
1984). Contraction keeps their scores comparable, which makes the result exact.

Where each word has only a few candidate heads, `best_tree_among` looks at those arcs alone.
"""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]
Indices = NDArray[np.int64]

# Infinite scores are clipped to this, since contraction subtracts scores from each other.
LIMIT = 1e9
# The interpreter decodes this many word pairs in less time than numba takes to load.
INTERPRETED_PAIRS = 200_000


class _Kernels:
    """The decoder's functions, compiled once a process has enough work for them."""

    def __init__(self) -> None:
        self.contract, self.contract_among, self.expand = _contract, _contract_among, _expand
        self.pairs = 0  # decoded so far

    def expect(self, pairs: int) -> None:
        if self.pairs + pairs > INTERPRETED_PAIRS and self.contract is _contract:
            from numba import njit

            compiled = njit(cache=True, nogil=True)
            self.contract, self.expand = compiled(_contract), compiled(_expand)
            self.contract_among = compiled(_contract_among)


def best_trees(scores: Scores, lengths: Indices) -> Indices:
    """Decode the best trees' heads `[batch, dependent]` from scores `[batch, dependent, head]`.

    `lengths` count ROOT, which is at position 0. ROOT and padding get head 0.
    """
    heads = np.zeros(scores.shape[:2], np.int64)
    finite = np.fmin(np.fmax(scores, -LIMIT), LIMIT)  # NaN counts as the lowest
    _kernels.expect(pairs := int(lengths @ lengths))
    _kernels.pairs += pairs
    for row, length in enumerate(lengths):
        if length > 1:
            matrix = finite[row, :length, :length].astype(np.float64, "C")
            _kernels.expand(*_kernels.contract(matrix), length, heads[row])
    return heads


def best_tree_among(candidates: Indices, scores: Scores) -> Indices:
    """Decode the best tree's heads from each word's candidate heads and their scores.

    Both are `[dependent, candidate]`, with ROOT at 0. The candidates must hold a tree with one
    root.
    """
    heads = np.zeros(len(scores), np.int64)
    finite = np.fmin(np.fmax(scores, -LIMIT, dtype=np.float64, order="C"), LIMIT)
    _kernels.expect(pairs := 2 * scores.size)  # each arc costs the interpreter about two pairs
    _kernels.pairs += pairs
    contracted = _kernels.contract_among(np.ascontiguousarray(candidates), finite)
    _kernels.expand(*contracted, len(heads), heads)
    return heads


def warm_up(lengths: Indices) -> None:
    """Load the decoder that sentences of these lengths will need, so that timings exclude it."""
    _kernels.expect(int(lengths @ lengths))
    _kernels.expand(*_kernels.contract(np.zeros((3, 3))), 3, np.zeros(3, np.int64))
    best_tree_among(np.zeros((2, 1), np.int64), np.zeros((2, 1)))


def _contract(score: NDArray[np.float64]) -> tuple[Indices, Indices]:
    """Follow best heads along a path, and merge each cycle that closes into a new node.

    Nodes below `size` are words, and later ones are cycles. A cycle takes over the row and column
    (the "slot") of its first member. Gives each node's entering arc, as `dependent * size + head`,
    and the cycle that swallowed it.
    """
    size = len(score)
    arc = np.arange(size * size).reshape(size, size)
    entering = np.full(2 * size, -1)
    parent = np.full(2 * size, -1)
    node_in = np.arange(size)
    alive = np.ones(size, np.bool_)
    chosen_score = np.zeros(size)
    path = np.ones(size, np.int64)
    place_on_path = np.full(size, -1)
    place_on_path[1] = 0
    path_length, slots_left, new_node = 1, size - 1, size

    while slots_left > 1:
        slot, head = path[path_length - 1], -1
        for other in range(1, size):
            if (
                alive[other]
                and other != slot
                and (head < 0 or score[slot, other] > score[slot, head])
            ):
                head = other
        entering[node_in[slot]] = arc[slot, head]
        chosen_score[slot] = score[slot, head]
        if place_on_path[head] < 0:
            path[path_length] = head
            place_on_path[head] = path_length
            path_length += 1
            continue

        cycle = path[place_on_path[head] : path_length]
        for member in cycle:
            alive[member] = False
            parent[node_in[member]] = new_node
        for other in range(size):
            if not alive[other]:
                continue
            score[head, other] -= chosen_score[head]
            for member in cycle[1:]:
                gain = score[member, other] - chosen_score[member]
                if gain > score[head, other]:
                    score[head, other], arc[head, other] = gain, arc[member, other]
                if score[other, member] > score[other, head]:
                    score[other, head], arc[other, head] = score[other, member], arc[other, member]
        alive[head], node_in[head] = True, new_node
        path_length = place_on_path[head] + 1
        slots_left -= len(cycle) - 1
        new_node += 1

    entering[node_in[path[0]]] = arc[path[0], 0]
    return entering[:new_node], parent[:new_node]


def _contract_among(candidates: Indices, score: NDArray[np.float64]) -> tuple[Indices, Indices]:
    """Do as `_contract`, but with candidate arcs `[dependent, candidate]`.

    The arcs that enter the path's nodes lie on a stack. A cycle closes at the end of the path, so
    its arcs are together at the top. A node takes an arc from ROOT only if it has no other left.
    """
    size, width = candidates.shape
    entering, parent = np.full(2 * size, -1), np.full(2 * size, -1)
    outermost = np.arange(2 * size)  # a union-find forest: the cycle that a node is now part of
    arcs, gains = np.empty(size * width, np.int64), np.empty(size * width)
    path, first_arc = np.empty(size, np.int64), np.empty(size, np.int64)
    place_on_path = np.full(2 * size, -1)
    new_node = size
    for start in range(1, size):
        node, length, top = start, 0, 0
        while node and entering[node] < 0:
            if node < size:
                first_arc[length] = top
                for index in range(width):
                    arcs[top] = node * size + candidates[node, index]
                    gains[top] = score[node, index]
                    top += 1
            path[length], place_on_path[node] = node, length
            first, end, best, head = first_arc[length], top, -np.inf, 0
            top = first
            for index in range(first, end):
                other = arcs[index] % size
                while outermost[other] != other:
                    outermost[other] = outermost[outermost[other]]
                    other = outermost[other]
                if other != node:  # arcs inside a cycle are dropped
                    if (other > 0, gains[index]) > (head > 0, best):
                        best, head, entering[node] = gains[index], other, arcs[index]
                    arcs[top], gains[top] = arcs[index], gains[index]
                    top += 1
            for index in range(first, top):
                gains[index] -= best
            node, length = head, length + 1
            if place_on_path[head] >= 0:
                cycle = path[place_on_path[head] : length]
                node, length = new_node, place_on_path[head]
                for member in cycle:
                    parent[member] = outermost[member] = node
                new_node += 1
        for member in path[:length]:  # it has reached ROOT, or a path that has
            place_on_path[member] = -1
    return entering[:new_node], parent[:new_node]


def _expand(entering: Indices, parent: Indices, size: int, heads: Indices) -> None:
    """Open the cycles from the outside in. An arc that enters one displaces an arc inside it."""
    displaced = np.zeros(len(entering), np.bool_)
    for node in range(len(entering) - 1, 0, -1):
        if not displaced[node]:
            inner = entering[node] // size
            heads[inner] = entering[node] % size
            while inner != node:
                displaced[inner] = True
                inner = parent[inner]


_kernels = _Kernels()
