"""Checks a kernel's matrices on the data, where its formula does not vouch for them."""

from dataclasses import replace

import numpy as np

from harness.arrays import Floats
from harness.data.dataset import Dataset
from harness.errors import InputError
from harness.kernels.custom import Unproven
from harness.kernels.kernel import Kernel, resolve
from harness.kernels.precomputed import Precomputed
from harness.learners.kernel_learner import KernelLearner
from harness.tuning.space import Space

_SAMPLE_ROWS = 300
_PRECOMPUTED_ROWS = 2000
_ROUNDING = 1e-6  # relative; a matrix may have been saved with a few digits only


class KernelChecker:
    """Remembers what it found, since the Cells of a sweep share their kernels."""

    def __init__(self) -> None:
        self._found: dict[tuple[Dataset, str], tuple[float, int]] = {}

    def checked(self, learner: KernelLearner, dataset: Dataset) -> tuple[KernelLearner, list[str]]:
        """The Learner with what was found of its kernels, and a warning for each indefinite one."""
        kernels, warnings = [], []
        for kernel in learner.kernels:
            if isinstance(kernel, Unproven) or not kernel.positive_semidefinite:
                smallest, n_rows = self._finding(learner, kernel, dataset)
                if smallest < 0:
                    warnings.append(
                        f"the {kernel.name} kernel is indefinite here, with smallest eigenvalue "
                        f"{smallest:.3g} on {n_rows} rows"
                    )
                if isinstance(kernel, Unproven):
                    kernel = replace(kernel, found_indefinite=smallest < 0)
            kernels.append(kernel)
        return replace(learner, kernels=tuple(kernels)), warnings

    def _finding(
        self, learner: KernelLearner, kernel: Kernel, dataset: Dataset
    ) -> tuple[float, int]:
        key = dataset, repr((kernel, learner.recipe))
        if key not in self._found:
            self._found[key] = _smallest_eigenvalue(learner, kernel, dataset)
        return self._found[key]


def _smallest_eigenvalue(
    learner: KernelLearner, kernel: Kernel, dataset: Dataset
) -> tuple[float, int]:
    """Over the kernel's grid, on evenly spread rows; 0 if none is negative beyond rounding."""
    most = _SAMPLE_ROWS
    if isinstance(kernel, Precomputed):
        _require_matching(kernel, dataset)
        most = _PRECOMPUTED_ROWS
    rows = np.linspace(0, len(dataset) - 1, min(len(dataset), most)).astype(int)
    learner = replace(learner, kernels=(kernel,))
    space = Space.of(learner)
    preprocessor = learner.preprocessor(dataset, space.first_of_each_grid()[0].params, seed=0)
    X = preprocessor.fit_transform(learner.inputs(dataset)[rows], dataset.y[rows])
    smallest = 0.0
    anchors = [learner.anchors(X, len(rows), each.params) for each in space.first_of_each_grid()]
    placed = space.placed(anchors).candidates()
    for params in {repr(each.kernel): each.kernel for each in placed}.values():
        try:
            kernel.gram(X[:2], X[:3], resolve(params, X))  # a square one would hide a wrong shape
            matrix = kernel.gram(X, X, resolve(params, X))
        except Exception as error:
            raise InputError(
                f"The kernel {kernel.name} fails on '{dataset.name}': {error}. It is called with "
                "two arrays of rows and its parameters, and returns the matrix between them."
            ) from error
        _require_sound(kernel, matrix)
        eigenvalues = np.linalg.eigvalsh(matrix)
        if eigenvalues[0] < -_ROUNDING * abs(eigenvalues).max():
            smallest = min(smallest, eigenvalues[0])
    return float(smallest), len(rows)


def _require_sound(kernel: Kernel, matrix: Floats) -> None:
    if not np.isfinite(matrix).all():
        raise InputError(f"The kernel {kernel.name} has values that are not finite.")
    if (gap := abs(matrix - matrix.T).max()) > _ROUNDING * abs(matrix).max():
        raise InputError(
            f"The kernel {kernel.name} is not symmetric: k(x, z) and k(z, x) differ by {gap:.3g}."
        )


def _require_matching(kernel: Precomputed, dataset: Dataset) -> None:
    if len(np.unique(dataset.rows)) < len(dataset):
        raise InputError(
            "kernel=precomputed cannot take dataset.test_path. Put all rows in one file, and "
            "mark the folds with dataset.fold."
        )
    n_rows = dataset.n_source_rows or len(dataset)
    if len(kernel.matrix) != n_rows:
        raise InputError(
            f"The matrix in {kernel.path} has {len(kernel.matrix)} rows and '{dataset.name}' has "
            f"{n_rows}. They must be the same rows in the same order."
        )
    _require_sound(kernel, kernel.matrix)
