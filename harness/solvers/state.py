"""The dual problem, in the one form that serves both C-SVM and ν-SVM.

With β = yα, minimise ½ βᵀKβ − pᵀβ subject to low ≤ β ≤ high and a fixed sum of β in each block.
C-SVM has p = y and one block. ν-SVM has p = 0 and a block per class, [0, split) and [split, n).

A state is a (4, n) array with the rows below. The ascent p − Kβ is all that is kept of p. It is
optimal when no β that can rise has an ascent more than `tol` above one in its block that can
fall, which is LIBSVM's rule.
"""

import numpy as np

from harness.arrays import Floats
from harness.solvers.compilation import compiled
from harness.solvers.ordinals import from_ordinal, ordinal

BETA, ASCENT, LOW, HIGH = range(4)


@compiled
def extremes(state: Floats, start: int, stop: int) -> tuple[float, float]:
    """The largest ascent that can rise, and the smallest that can fall."""
    beta, ascent = state[BETA, start:stop], state[ASCENT, start:stop]
    low, high = state[LOW, start:stop], state[HIGH, start:stop]
    top, bottom = ordinal(-np.inf), ordinal(np.inf)
    for t in range(len(beta)):
        value = ascent[t]
        top = max(top, ordinal(value if beta[t] < high[t] else -np.inf))
        bottom = min(bottom, ordinal(value if beta[t] > low[t] else np.inf))
    return from_ordinal(top), from_ordinal(bottom)


@compiled
def is_finite(state: Floats, n: int) -> bool:
    """Whether the first n ascents are. A kernel value that is not finite soon spoils them."""
    total = 0.0
    for value in state[ASCENT, :n]:
        total += value
    return bool(np.isfinite(total))


@compiled
def multiplier(state: Floats, start: int, stop: int) -> float:
    """Of a block's equality. As in LIBSVM: the free rows' mean ascent, else mid-range."""
    largest = 0.0
    for t in range(max(start, 0), stop):
        largest = max(largest, abs(state[BETA, t]))
    residue = 1e-11 * largest  # rounding must not free a row, or b would jump to the range's end
    total, n_free, top, bottom = 0.0, 0, -np.inf, np.inf
    for t in range(max(start, 0), stop):
        if state[BETA, t] >= state[HIGH, t] - residue:
            bottom = min(bottom, state[ASCENT, t])
        elif state[BETA, t] <= state[LOW, t] + residue:
            top = max(top, state[ASCENT, t])
        else:
            total += state[ASCENT, t]
            n_free += 1
    return total / n_free if n_free else (top + bottom) / 2
