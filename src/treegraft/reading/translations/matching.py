"""Whether two sides translate each other line for line, judged by the lines' lengths."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treegraft.support.errors import InputError
from treegraft.support.progress import report

STRETCH = 40  # pairs that are judged together
FURTHEST = 20  # lines of a shift
MATCHING, UNRELATED = 0.75, 0.35  # correlations of the lengths
MOST_SHIFTED = 0.2  # the share of pairs that may be left out, as where Psalms are numbered apart


class Pair(NamedTuple):
    place: str  # such as `line 12` or `MAT 1:1`
    own: str
    other: str


def matching(pairs: Sequence[Pair], name: str) -> list[Pair]:
    """Return the pairs without any stretch in which one side is shifted against the other.

    Raises `InputError` if many are shifted, or if the sides have nothing to do with each other.
    """
    own, other = np.log([(len(pair.own), len(pair.other)) for pair in pairs]).T
    kept, notice = list[Pair](), ""
    for stretch in np.array_split(np.arange(len(pairs)), max(1, len(pairs) // STRETCH)):
        shift = _shift(own, other, stretch) if len(stretch) >= STRETCH else 0
        if not shift:
            kept += pairs[stretch[0] : stretch[-1] + 1]
        elif not notice:
            notice = (
                f"{name}: from about {pairs[stretch[0]].place}, each translation stands "
                f"{abs(shift)} {'later' if shift > 0 else 'earlier'} than its original"
            )
    if len(kept) < (1 - MOST_SHIFTED) * len(pairs):
        raise InputError(f"{notice}; add or remove lines there, so that the two sides match")
    if len(pairs) >= 2 * STRETCH and _correlation(own, other) < UNRELATED:
        raise InputError(
            f"{name}: the lengths of the two sides' lines are unrelated, so these seem not to "
            "translate each other line for line"
        )
    if notice:
        report(f"warning: {notice}; {len(pairs) - len(kept):,} such pairs are left out")
    return kept


def _shift(own: NDArray[np.float64], other: NDArray[np.float64], rows: NDArray[np.int64]) -> int:
    """Return by how many lines `other` is clearly shifted in these rows, or 0."""

    def correlation(shift: int) -> float:
        inside = rows[(rows + shift >= 0) & (rows + shift < len(other))]
        return _correlation(own[inside], other[inside + shift])

    if correlation(0) >= UNRELATED:
        return 0
    best = max(range(-FURTHEST, FURTHEST + 1), key=correlation)
    return best if correlation(best) >= MATCHING else 0


def _correlation(one: NDArray[np.float64], other: NDArray[np.float64]) -> float:
    """Return Pearson's correlation, or 1 where lengths hardly vary and so say nothing."""
    if min(one.std(), other.std()) < 0.1:
        return 1.0
    return float(np.corrcoef(one, other)[0, 1])
