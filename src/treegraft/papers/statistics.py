"""What the luck of the seeds, and the number of comparisons, leave of a difference."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Literal

import numpy as np


def t_test(values: Sequence[float]) -> dict[str, float]:
    """Their mean as `difference`, its 95% interval by Student's t, and the two-sided p of 0."""
    from scipy.special import stdtr, stdtrit

    mean, freedom = fmean(values), len(values) - 1
    error = max(stdev(values) / len(values) ** 0.5, 1e-12)
    margin, p = (
        error * float(stdtrit(freedom, 0.975)),
        2 * float(stdtr(freedom, -abs(mean) / error)),
    )
    return {"difference": mean, "low": mean - margin, "high": mean + margin, "p": p}


def adjusted(p_values: Sequence[float], correction: Literal["holm", "fdr"]) -> list[float]:
    """By Holm's step-down method, or by Benjamini and Hochberg's for false discoveries."""
    if correction == "fdr":
        from scipy.stats import false_discovery_control

        return false_discovery_control(p_values).tolist()
    order, result = np.argsort(p_values), np.empty(len(p_values))
    result[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return result.clip(max=1).tolist()
