"""Whether two parsers differ by more than the choice of test sentences explains.

A parser's tallies are `[sentence, 3]`: words, right heads, and right heads with right relations.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

METRICS = ("uas", "las")
RESAMPLES = 10_000
SUBSETS, SUBSET_SENTENCES = 1000, 50


def _gains(ours: ArrayLike, theirs: ArrayLike) -> NDArray[np.float64]:
    """`[sentence, 3]`: words, and how many more of them ours has right."""
    gains = np.asarray(ours, np.float64) - np.asarray(theirs, np.float64) * [0, 1, 1]
    return gains[gains[:, 0] > 0]


def _points(gains: NDArray[np.float64]) -> NDArray[np.float64]:
    sums = gains.sum(axis=0)
    return 100 * sums[1:] / sums[0]


def paired_bootstrap(ours: ArrayLike, theirs: ArrayLike) -> dict[str, dict[str, float]]:
    """For each metric the difference, its 95% interval, and a two-sided p-value.

    That is the share of resamples of the sentences whose difference lies as far from the observed
    one as zero does.
    """
    gains, rng = _gains(ours, theirs), np.random.default_rng(0)
    observed, size = _points(gains), len(gains)
    drawn = np.array(
        [_points(gains.take(rng.integers(size, size=size), 0)) for _ in range(RESAMPLES)]
    )
    far = (np.abs(drawn - observed) >= np.abs(observed) - 1e-9).sum(axis=0)
    low, high = np.percentile(drawn, [2.5, 97.5], axis=0)
    found = {"difference": observed, "low": low, "high": high, "p": (far + 1) / (RESAMPLES + 1)}
    return {m: {name: float(v[i]) for name, v in found.items()} for i, m in enumerate(METRICS)}


def subset_test(ours: ArrayLike, theirs: ArrayLike) -> dict[str, float]:
    """Section 5.3's p-value that ours is no better: a paired t-test on 1,000 sets of 50 sentences.

    The paper names the sampling but not the test. The sets overlap, so this finds significance too
    readily unless the test set is far larger than all of them together.
    """
    from scipy.special import stdtr

    gains, rng = _gains(ours, theirs), np.random.default_rng(0)
    if len(gains) <= SUBSET_SENTENCES:
        return {}  # every set would be the same
    sets = (rng.choice(gains, SUBSET_SENTENCES, replace=False) for _ in range(SUBSETS))
    drawn = np.array(list(map(_points, sets)))
    error = np.maximum(drawn.std(axis=0, ddof=1) / SUBSETS**0.5, 1e-12)
    return dict(zip(METRICS, stdtr(SUBSETS - 1, -drawn.mean(axis=0) / error).tolist(), strict=True))
