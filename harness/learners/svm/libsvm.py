"""Calls scikit-learn's LIBSVM, and reads the binary solutions out of what it fitted."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from harness.arrays import Features, Floats, Ints
from harness.errors import FitFailed, InputError, NotFinite, foreign_code
from harness.grids import points
from harness.kernels.kernel import Kernel
from harness.solvers.stopping import Stop

_CACHE_MB = 200  # scikit-learn's default


def libsvm_options(stop: Stop, memory: int) -> dict[str, Any]:
    return {
        "tol": stop.tol,
        "max_iter": stop.max_iter,
        "cache_size": min(_CACHE_MB, memory / 2**20),
    }


def require_room_for_gram(kernels: Sequence[Kernel], name: str, n_train: int, memory: int) -> None:
    needed = 8 * n_train**2
    for kernel in kernels:
        if needed > memory and kernel.libsvm_arguments(points(kernel.grid)[0]) is None:
            raise InputError(
                f"LIBSVM lacks the {kernel.name} kernel, so fitting {n_train:,} rows of "
                f"'{name}' takes a Gram matrix of {needed / 1e9:.3g} GB, and each "
                f"worker has {memory / 1e9:.3g} GB. Raise compute.memory, or lower "
                "compute.workers or dataset.max_rows."
            )


def fitted(estimator: Any, data: Features, labels: Any, weights: Floats | None) -> Any:
    try:
        with foreign_code():
            return estimator.fit(data, labels, weights)
    except FitFailed as error:
        if "coefficients or intercepts are not finite" in str(error):
            raise NotFinite("LIBSVM's solution is not finite") from None
        raise


def solutions(estimator: Any) -> Iterator[tuple[Ints, Floats, float]]:
    """Support rows, beta and b of each duel, signed for the later of its two classes."""
    coefficients = estimator.dual_coef_
    if sparse.issparse(coefficients):
        coefficients = coefficients.toarray()
    if not hasattr(estimator, "classes_"):  # a regression has one machine
        yield estimator.support_.astype(np.int64), coefficients[0], float(estimator.intercept_[0])
        return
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
