"""Reads binary solutions out of scikit-learn's fitted `SVC` and `NuSVC`."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from harness.arrays import Floats, Ints


def solutions(estimator: Any) -> Iterator[tuple[Ints, Floats, float]]:
    """Support rows, beta and b of each duel, signed for the later of its two classes."""
    coefficients = estimator.dual_coef_
    if sparse.issparse(coefficients):
        coefficients = coefficients.toarray()
    n_classes = len(estimator.classes_)
    sign = 1.0 if n_classes == 2 else -1.0
    of_class = np.split(np.arange(len(estimator.support_)), np.cumsum(estimator.n_support_)[:-1])
    for (first, second), b in zip(
        combinations(range(n_classes), 2), estimator.intercept_, strict=True
    ):
        # A support vector has one coefficient for each class other than its own.
        beta = np.concatenate(
            [coefficients[second - 1, of_class[first]], coefficients[first, of_class[second]]]
        )
        rows = estimator.support_[np.concatenate([of_class[first], of_class[second]])]
        yield rows[beta != 0].astype(np.int64), sign * beta[beta != 0], sign * float(b)
