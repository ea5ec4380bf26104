"""The steps around an int8 product, compiled so that each passes over the memory once.

As separate operations of torch, they take longer than a product with AMX. Importing this module
loads numba, so only code that runs in int8 should import it.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
F = np.float32  # numba widens any arithmetic with a plain constant to float64
compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@compiled
def round_rows(x: Floats, factor: Floats, shift: Floats, zero: int, rounded: Bytes) -> Floats:
    """Quantise each row of `x * factor + shift` into `rounded`, and return the rows' steps.

    A row's step is the smallest at which it fits, when the byte `zero` stands for 0.
    """
    steps, row = np.empty(len(x), F), np.empty(x.shape[1], F)
    up, down, offset = F(1 / (255 - zero)), F(-1 / zero), F(zero + 0.5)
    for r in range(len(x)):
        # Positive floats are ordered as their bits are, and only a maximum of integers vectorises.
        bits = F(1e-12).view(np.int32)
        for n in range(len(row)):
            row[n] = value = x[r, n] * factor[n] + shift[n]
            bits = max(bits, F(value * (up if value > 0 else down)).view(np.int32))
        steps[r] = np.int32(bits).view(F)
        inverse = F(1) / steps[r]
        for n in range(len(row)):
            rounded[r, n] = np.int32(row[n] * inverse + offset)
    return steps


@compiled
def scale_rows(product: Floats, steps: Floats, bias: Floats) -> None:
    """Multiply each row of a product by its input's step, and add the bias, in place."""
    for r in range(len(steps)):
        row, step = product[r], steps[r]
        for n in range(len(bias)):
            row[n] = row[n] * step + bias[n]
