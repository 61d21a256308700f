"""Kernel matrices on which predictions turn on the solver's rounding, and not on the data.

The search then has to take LIBSVM's own route, or it would not score the model that is refitted.
"""

import numpy as np

from harness.arrays import Bools, Floats
from harness.learners.learner import ClassWeight, Training

_SAMPLE = 8  # rows that are looked at


def is_nearly_constant(K: Floats) -> bool:
    """LIBSVM keeps kernel values in single precision, where these have under 500 levels."""
    row = K[0]
    return bool(row[0] - row.min() < 3e-5 * row[0] and row.max() - row[0] < 3e-5 * row[0])


def is_nearly_diagonal(K: Floats) -> bool:
    """Most rows are far from all others. So is a new row, whose f is then b and a trace."""
    step = 1 + len(K) // _SAMPLE
    is_alone = abs(K[::step]).sum(axis=1) < 1.02 * K.diagonal()[::step]
    return bool(2 * np.count_nonzero(is_alone) > len(is_alone))


def tied_for_largest(training: Training, class_weight: ClassWeight, tol: float) -> Bools:
    """The classes between which b cannot decide. With weights, that may be any of them."""
    sizes = np.bincount(training.y)
    if class_weight or training.row_weights is not None:
        return np.ones(len(sizes), dtype=bool)
    is_largest: Bools = sizes >= sizes.max() * (1 - 4 * tol)
    return is_largest & (np.count_nonzero(is_largest) > 1)
