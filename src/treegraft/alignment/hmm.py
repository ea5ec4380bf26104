"""The built-in word aligner: IBM Model 1 and then an HMM, with both directions trained to agree.

Rare words borrow from the words that begin like them, and words that are spelt alike are likelier
to be linked. The text is aligned twice, by a model that expects the two languages to have a like
word order and by one that learns how they differ, and the two results are averaged. Nothing is
random, so the same text always gives the same links.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from treegraft.alignment import kernels
from treegraft.alignment.kernels import LEVELS, REACH, START, Direction, Floats, Indices, Side
from treegraft.alignment.links import Link

Probabilities = NDArray[np.float32]  # [foreign word, English word], for one pair of sentences


class WordOrder(NamedTuple):
    """What a model assumes of the order of words."""

    tension: float  # how strongly Model 1 prefers the diagonal
    own_jumps: int  # so many of the commonest words have jumps of their own (He 2007)


# Chosen on the dev sets of XL-WA, and by the LAS that the links give on dev sets.
ORDERS = WordOrder(tension=2.0, own_jumps=0), WordOrder(tension=0.0, own_jumps=300)
JUMPS_WEIGHT = 20.0  # the jumps from all words count as so many of one word's
PASSES = 4, 5  # of Model 1, and of the HMM
STEM = 4  # letters
STEM_WEIGHT = 50.0  # a word's stem counts as so many of its links
SMOOTHING = 1.0  # links of each stem that are spread over all words, by their frequency
ALIKE, ALIKE_WEIGHT = 0.5, 1.0  # a likeness of spelling that counts, and the links that it adds
UNLINKED = 0.1  # the odds that a word has no link
THRESHOLD = 0.4


class _Language:
    """One side of the text, with what the model needs to know of each distinct word."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        numbers: dict[str, int] = {}
        rows = [[numbers.setdefault(word, len(numbers)) for word in each] for each in sentences]
        words = np.fromiter((word for row in rows for word in row), np.int64)
        self.shares = (np.bincount(words) / len(words)).astype(np.float32)
        ranks = np.argsort(np.argsort(-self.shares, kind="stable"))
        self.side = Side(words, np.cumsum([0, *map(len, rows)]), START + 1 + ranks)
        self.lengths = np.diff(self.side.starts)
        plain = [anyascii(word).lower() or word for word in numbers]
        self.stems = np.unique([word[:STEM] for word in plain], return_inverse=True)[1]
        self.stem_shares = np.bincount(self.stems, self.shares).astype(np.float32)
        self.letters = np.array(list(map(_letter_pairs, plain)), np.uint64)


def _letter_pairs(word: str) -> int:
    """Return the set of a word's adjacent letters, hashed to the bits of one number."""
    edged = f" {word} ".encode(errors="replace")
    return sum({1 << crc32(edged[at : at + 2]) % 64 for at in range(len(edged) - 1)})


class _Table:
    """The pairs of words that meet in some sentence, and the estimates of their probabilities."""

    def __init__(self, foreign: _Language, english: _Language) -> None:
        self.languages = foreign, english
        self.starts = np.cumsum([0, *(foreign.lengths * english.lengths)])
        self.cells = np.empty(self.starts[-1], np.int32)
        order = np.argsort(foreign.side.words, kind="stable")
        size = kernels.number_pairs(foreign.side, english.side, order, self.starts, self.cells)
        self.words = np.empty((2, size), np.int32)
        sentences = (np.split(each.side.words, each.side.starts[1:-1]) for each in self.languages)
        for pairs, own, other in zip(self.by_sentence(self.cells), *sentences, strict=True):
            self.words[0, pairs], self.words[1, pairs] = own[:, None], other
        stems = foreign.stems[self.words[0]] * len(english.stems) + english.stems[self.words[1]]
        self.stem_pairs: Indices = np.unique(stems, return_inverse=True)[1]
        own, other = foreign.letters[self.words[0]], english.letters[self.words[1]]
        likeness = np.bitwise_count(own & other) / np.bitwise_count(own | other).astype(np.float32)
        self.prior = np.where(likeness >= ALIKE, ALIKE_WEIGHT * likeness, 0)

    def by_sentence(self, cells: NDArray[np.integer]) -> Iterator[NDArray[np.integer]]:
        for number, length in enumerate(self.languages[0].lengths):
            yield cells[self.starts[number] : self.starts[number + 1]].reshape(length, -1)

    def no_counts(self, classes: int) -> tuple[Direction, Direction]:
        links = np.zeros(len(self.prior), np.float32)  # both directions count the same links
        shape = classes, 2 * REACH + 1
        there, back = (
            Direction(links, np.zeros(len(each.shares), np.float32), np.zeros(shape))
            for each in self.languages
        )
        return there, back

    def estimate(self, counts: tuple[Direction, Direction]) -> tuple[Direction, Direction]:
        """Return both directions' parameters, from their expected counts."""
        links = counts[0].translation + self.prior
        of_stems = np.bincount(self.stem_pairs, links).astype(np.float32)[self.stem_pairs]
        models = []
        for side, own in enumerate(counts):
            emitted, given = self.languages[side], self.languages[1 - side]
            word, source = self.words[side], self.words[1 - side]
            totals = np.bincount(source, links).astype(np.float32)
            stem_totals = np.bincount(given.stems, totals).astype(np.float32)[given.stems]
            within_stem = emitted.shares / emitted.stem_shares[emitted.stems]
            by_stem = of_stems * within_stem[word] + SMOOTHING * emitted.shares[word]
            by_stem /= (stem_totals + SMOOTHING)[source]
            translation = (links + STEM_WEIGHT * by_stem) / (totals + STEM_WEIGHT)[source]
            unlinked = own.unlinked + emitted.shares * len(emitted.shares)
            unlinked *= UNLINKED / unlinked.sum()
            models.append(Direction(translation, unlinked, _jumps(own.jumps)))
        return models[0], models[1]

    def aligned(self, order: WordOrder) -> NDArray[np.uint8]:
        """Train a model, and return the probability of each cell's link, in `LEVELS`."""
        rare = START + 1 + order.own_jumps  # the class of all other words
        foreign, english = (
            each.side._replace(classes=np.minimum(each.side.classes, rare))
            for each in self.languages
        )
        links, counts = np.empty(len(self.cells), np.uint8), self.no_counts(rare + 1)
        for markov in [False] * PASSES[0] + [True] * PASSES[1]:
            models, counts = self.estimate(counts), self.no_counts(rare + 1)
            sides = foreign, english
            kernels.expect(sides, self.cells, models, counts, markov, order.tension, links)
        return links


def _jumps(counts: Floats) -> Floats:
    """Estimate each class's jumps. Before any are counted, short ones forward are likeliest."""
    usual = counts[START + 1 :].sum(axis=0)
    if not usual.any():
        usual = 1 / (1 + abs(np.arange(-REACH, REACH + 1) - 1))
    smoothed = counts + JUMPS_WEIGHT * usual / usual.sum()
    return smoothed / smoothed.sum(axis=1, keepdims=True) + 1e-3


def link_probabilities(
    pairs: Sequence[tuple[Sequence[str], Sequence[str]]],
) -> Iterator[Probabilities]:
    """Align pairs of foreign and English sentences, none empty. Yield a matrix for each pair."""
    table = _Table(*(_Language(pair[side] for pair in pairs) for side in (0, 1)))
    links = np.zeros(len(table.cells), np.uint16)
    for order in ORDERS:
        links += table.aligned(order)
    whole = len(ORDERS) * LEVELS
    return (np.divide(matrix, whole, dtype=np.float32) for matrix in table.by_sentence(links))


def likely_links(probabilities: Probabilities) -> list[Link]:
    return [(row, column) for row, column in np.argwhere(probabilities > THRESHOLD).tolist()]


def best_links(probabilities: Probabilities) -> list[Link]:
    """Return the likely links, likeliest first, skipping each whose word already has one."""
    chosen: dict[int, int] = {}
    for row, column in sorted(likely_links(probabilities), key=lambda link: -probabilities[link]):
        if row not in chosen and column not in chosen.values():
            chosen[row] = column
    return sorted(chosen.items())
