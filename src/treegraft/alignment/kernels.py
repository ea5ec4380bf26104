"""The aligner's inner loops, compiled with numba.

In one direction, each word of the emitted side is drawn from a word of the given side, or from
none. Matrices are `[emitted word, given word]`.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

REACH = 7  # longer jumps share one weight in each direction
LEVELS = 255  # of a link's probability, which is kept as one byte
START = 0  # the class of the place before a sentence's first word


class Side(NamedTuple):
    """The sentences of one language, end to end."""

    words: Indices
    starts: Indices  # [sentence + 1]
    classes: Indices  # of each distinct word; the jumps from a word depend on its class


class Direction(NamedTuple):
    """The parameters of one direction, or their expected counts."""

    translation: NDArray[np.float32]  # of the emitted word, for each pair of words that meet
    unlinked: NDArray[np.float32]  # of each emitted word, when no word gives it
    jumps: Floats  # [class of the given word that is left, distance from -REACH to REACH]


@njit(cache=True, nogil=True)
def number_pairs(
    own: Side, other: Side, order: Indices, cell_starts: Indices, cells: NDArray[np.int32]
) -> int:
    """Number the pairs of words that meet in a sentence, and return how many there are.

    `cells` receives each sentence's matrix `[own, other]` of those numbers. `order` has the
    positions of `own`, sorted by word, which makes the time linear.
    """
    numbers = np.full(other.words.max() + 1, -1)
    sentence_of = np.empty(len(own.words), np.int64)
    for sentence in range(len(own.starts) - 1):
        sentence_of[own.starts[sentence] : own.starts[sentence + 1]] = sentence
    total, first, word = 0, 0, -1
    for position in order:
        if own.words[position] != word:
            word, first = own.words[position], total
        sentence = sentence_of[position]
        start, end = other.starts[sentence], other.starts[sentence + 1]
        row = cell_starts[sentence] + (position - own.starts[sentence]) * (end - start)
        for place in range(start, end):
            if numbers[other.words[place]] < first:
                numbers[other.words[place]] = total
                total += 1
            cells[row + place - start] = numbers[other.words[place]]
    return total


@njit(cache=True, nogil=True, fastmath=True)
def model_one(emissions: Floats, unlinked: Floats, tension: float) -> Floats:
    """Return each link's posterior under IBM Model 1.

    `tension` is how strongly it prefers the diagonal (Dyer et al. 2013).
    """
    length, width = emissions.shape
    posteriors = np.empty((length, width))
    for j in range(length):
        prior, total = 0.0, 0.0
        for i in range(width):
            nearness = 1 / (1 + tension * abs((j + 0.5) / length - (i + 0.5) / width)) ** 2
            posteriors[j, i] = nearness * emissions[j, i]
            prior, total = prior + nearness, total + posteriors[j, i]
        for i in range(width):
            posteriors[j, i] /= total + prior * unlinked[j]
    return posteriors


@njit(cache=True, nogil=True, fastmath=True)
def transitions(by_class: Floats, classes: Indices) -> Floats:
    """Return the probabilities `[from, to]` of the jumps between words of these classes.

    The last row is from the start.
    """
    width = len(classes)
    moves = np.empty((width + 1, width))
    for row in range(width + 1):
        source, total = -1 if row == width else row, 0.0
        jumps = by_class[START if row == width else classes[row]]
        for i in range(width):
            if i - source >= REACH:
                moves[row, i] = jumps[2 * REACH] / (width - source - REACH)
            elif i - source <= -REACH:
                moves[row, i] = jumps[0] / (source - REACH + 1)
            else:
                moves[row, i] = jumps[i - source + REACH]
            total += moves[row, i]
        for i in range(width):
            moves[row, i] /= total
    return moves


@njit(cache=True, nogil=True, fastmath=True)
def hidden_markov(
    emissions: Floats, unlinked: Floats, jumps: Floats, classes: Indices, counts: Floats
) -> Floats:
    """Return each link's posterior under the HMM, and add the expected jumps to `counts`.

    An unlinked word leaves the position as it was (Och and Ney 2003).
    """
    length, width = emissions.shape
    moves = transitions(jumps, classes)
    linked, scales = np.zeros((length, width)), np.zeros(length)
    forward = np.zeros((length + 1, width + 1))  # of the position before each word
    forward[0, width] = 1
    for j in range(length):
        for source in range(width + 1):
            mass = forward[j, source]
            for i in range(width):
                linked[j, i] += mass * moves[source, i]
            forward[j + 1, source] = mass * unlinked[j]
        for i in range(width):
            linked[j, i] *= emissions[j, i]
            forward[j + 1, i] += linked[j, i]
        for source in range(width + 1):
            scales[j] += forward[j + 1, source]
        for source in range(width + 1):
            forward[j + 1, source] /= scales[j]

    backward, arriving, taken = np.ones(width + 1), np.empty(width), np.zeros((width + 1, width))
    for j in range(length - 1, -1, -1):
        for i in range(width):
            linked[j, i] *= backward[i] / scales[j]
            arriving[i] = emissions[j, i] * backward[i] / scales[j]
        for source in range(width + 1):
            mass, total = forward[j, source], 0.0
            for i in range(width):
                onward = moves[source, i] * arriving[i]
                taken[source, i] += mass * onward
                total += onward
            backward[source] = total + backward[source] * unlinked[j] / scales[j]
    for i in range(width):
        counts[START, min(i + 1, REACH) + REACH] += taken[width, i]
        for source in range(width):
            counts[classes[source], min(max(i - source, -REACH), REACH) + REACH] += taken[source, i]
    return linked


@njit(cache=True, nogil=True)
def _posteriors(
    emissions: Floats,
    words: Indices,
    classes: Indices,
    model: Direction,
    jumps: Floats,
    markov: bool,
    tension: float,
) -> Floats:
    unlinked = model.unlinked[words].astype(np.float64)
    if markov:
        return hidden_markov(emissions, unlinked, model.jumps, classes, jumps)
    return model_one(emissions, unlinked, tension)


@njit(cache=True, nogil=True)
def expect(
    sides: tuple[Side, Side],
    cells: NDArray[np.int32],
    models: tuple[Direction, Direction],
    counts: tuple[Direction, Direction],
    markov: bool,
    tension: float,
    links: NDArray[np.uint8],
) -> None:
    """Add one pass's expected counts to `counts`, and write each cell's probability to `links`.

    A link counts as the product of its posteriors in the two directions (Liang et al. 2006).
    """
    (own, other), cell = sides, 0
    for sentence in range(len(own.starts) - 1):
        rows = own.words[own.starts[sentence] : own.starts[sentence + 1]]
        columns = other.words[other.starts[sentence] : other.starts[sentence + 1]]
        pairs = cells[cell : cell + len(rows) * len(columns)].reshape(len(rows), len(columns))
        there, back = np.empty(pairs.shape), np.empty((len(columns), len(rows)))
        for j in range(len(rows)):  # by rows, since a row's pairs lie near each other in memory
            for i in range(len(columns)):
                there[j, i] = models[0].translation[pairs[j, i]]
                back[i, j] = models[1].translation[pairs[j, i]]
        there = _posteriors(
            there, rows, other.classes[columns], models[0], counts[0].jumps, markov, tension
        )
        back = _posteriors(
            back, columns, own.classes[rows], models[1], counts[1].jumps, markov, tension
        )
        for j in range(len(rows)):
            counts[0].unlinked[rows[j]] += max(0.0, 1 - there[j].sum())
            for i in range(len(columns)):
                counts[0].translation[pairs[j, i]] += there[j, i] * back[i, j]
                links[cell] = round(LEVELS * (there[j, i] + back[i, j]) / 2)
                cell += 1
        for i in range(len(columns)):
            counts[1].unlinked[columns[i]] += max(0.0, 1 - back[i].sum())
