"""The kernel values among some training rows, kept within the memory budget."""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt

import numpy as np
from scipy import sparse

from harness.arrays import Features, Floats, Ints, Params
from harness.kernels.kernel import Kernel, row_blocks
from harness.kernels.pairwise import products
from harness.kernels.vectors import Mapped
from harness.solvers.chunked import ChunkedMatrix
from harness.solvers.paths import DenseMatrix, Matrix
from harness.solvers.working_set import MAX_ROWS, WorkingSet, empty_working_set

_LARGEST_CHUNK = 8192
_DIAGONAL_BLOCK = 64
_TALL = 2000  # rows. On more, with few features, a linear kernel is sooner solved in chunks.
_MOST_REAPPLIED = 9  # in a row, since rounding errors grow
# Bytes, for about 5,000 rows. One fit of more is sooner solved in chunks, which skip most values.
WHOLE_MATRIX_FOR_ONE_FIT = 500_000_000
_MOST_KEPT = 2_000_000_000  # bytes


def bytes_per_pair(*kernels: Kernel) -> int:
    """The shared base, the kernel values, and the solver's copy in single precision."""
    return 8 * max((kernel.base_layers for kernel in kernels), default=1) + 8 + 4


def most_rows_at_once(memory: int, *kernels: Kernel) -> int:
    """A larger problem is solved in chunks."""
    return min(isqrt(int(memory / bytes_per_pair(*kernels))), MAX_ROWS)


class KernelValues:
    """Between two sets of rows, for any of a kernel's parameters. Each call overwrites the last."""

    def __init__(self, kernel: Kernel, A: Features, B: Features) -> None:
        self._kernel, self._rows = kernel, (A, B)
        self._base: Floats | None = None
        self._params: Params = {}  # of the values
        self._own: list[object] = []  # those of them that the kernel reads
        self._values: Floats
        self._reuses_left = 0

    def at(self, params: Params) -> Floats:
        kernel, earlier, self._params = self._kernel, self._params, params
        own = [params[key] for key in kernel.grid]
        if self._base is not None and own == self._own:
            return self._values
        self._own = own
        if self._base is None or kernel.base_depends_on_params:
            self._values = self._base = np.empty(0)  # frees the last ones first
            self._reuses_left = 0
            self._values = self._base = kernel.base(*self._rows, params)
        if self._reuses_left:
            self._values = kernel.reapply(self._base, params, self._out, earlier)
            self._reuses_left -= 1
        else:
            self._values = kernel.apply(self._base, params, self._out)
            # Values that are all next to 1 have too few digits of their own to make others from.
            self._reuses_left = _MOST_REAPPLIED if self._values[0].min() < 1 - 1e-7 else 0
        return self._values

    @cached_property
    def _out(self) -> Floats:
        return np.empty((self._rows[0].shape[0], self._rows[1].shape[0]))


@dataclass(eq=False)
class Matrices:
    """Hands out one matrix at a time: the next overwrites it."""

    kernel: Kernel
    X: Features
    memory: int
    copies: int = 1  # of each row. ν-SVR has two columns of its dual for a row.
    is_for_one_fit: bool = False

    def at(self, params: Params) -> Matrix:
        n = self.X.shape[0]
        room = min(self.memory, WHOLE_MATRIX_FOR_ONE_FIT) if self.is_for_one_fit else self.memory
        # One fit shares no base, and so keeps none.
        most = most_rows_at_once(room, *([] if self.is_for_one_fit else [self.kernel]))
        is_tall = isinstance(self.kernel, Mapped) and n > max(_TALL, 10 * self.X.shape[1])
        if is_tall or self.copies * n > most:
            return self._on_demand(params, min(most, _LARGEST_CHUNK), self.memory - room)
        if self.is_for_one_fit:
            K = self.kernel.gram(self.X, self.X, params)
        else:
            K = self._values.at(params)
        if self.copies > 1:
            self._tiled.reshape(self.copies, n, self.copies, n)[:] = K[:, None]
            K = self._tiled
        return DenseMatrix(K, self._working_set)

    @cached_property
    def _values(self) -> KernelValues:
        return KernelValues(self.kernel, self.X, self.X)

    @cached_property
    def _tiled(self) -> Floats:
        return np.empty((self.copies * self.X.shape[0],) * 2)

    @cached_property
    def _working_set(self) -> WorkingSet:
        return empty_working_set(self.copies * self.X.shape[0])

    def _on_demand(self, params: Params, most_rows: int, spare: int) -> ChunkedMatrix:
        kernel, X, copies, n = self.kernel, self.X, self.copies, self.X.shape[0]
        source: _Columns | _ByWeights
        if isinstance(kernel, Mapped):
            source = _ByWeights(kernel.features(X))
        else:
            source = _Columns(kernel, X, params, min(spare, _MOST_KEPT))
        blocks = (X[start : start + _DIAGONAL_BLOCK] for start in range(0, n, _DIAGONAL_BLOCK))
        diagonal = np.concatenate([kernel.gram(each, each, params).diagonal() for each in blocks])
        return ChunkedMatrix(
            lambda rows: source.among(rows % n),
            lambda rows, weights: np.tile(source.combine(rows % n, weights), copies),
            np.tile(diagonal, copies),
            most_rows,
        )


@dataclass(frozen=True, eq=False)
class _ByWeights:
    """For a kernel with an explicit map. By way of w, all rows' sums need no kernel values."""

    features: Features

    def among(self, rows: Ints) -> Floats:
        chosen = self.features[rows]
        return products(chosen, chosen)

    def combine(self, rows: Ints, weights: Floats) -> Floats:
        return np.asarray(self.features @ (self.features[rows].T @ weights))


class _Columns:
    """A matrix too large to compute whole. It keeps the columns that it needs, within `memory`.

    One fit returns to the same few rows again and again, and never asks for most others.
    """

    def __init__(self, kernel: Kernel, X: Features, params: Params, memory: int) -> None:
        self._kernel, self._X, self._params, n = kernel, X, params, X.shape[0]
        self._columns = np.empty((min(memory // (8 * n), n), n))  # untouched pages cost nothing
        self._places, self._count = np.full(n, -1), 0

    def among(self, rows: Ints) -> Floats:
        chosen = self._X[rows]
        return self._kernel.gram(chosen, chosen, self._params)

    def combine(self, rows: Ints, weights: Floats) -> Floats:
        if not (len(rows) and self._holds(rows)):
            return self._kernel.expand(self._X, self._X[rows], weights, self._params)
        # A sparse product reads only the columns that moved.
        by_place = sparse.csr_array((weights, self._places[rows], [0, len(rows)]), (1, self._count))
        return np.asarray(by_place @ self._columns[: self._count]).ravel()

    def _holds(self, rows: Ints) -> bool:
        """Computes the columns that it lacks, if there is room for them."""
        new = np.unique(rows[self._places[rows] < 0])
        if self._count + len(new) > len(self._columns):
            return False
        for block in row_blocks(len(new), len(self._places), least=64):
            places = self._count + np.arange(len(new[block]))
            self._columns[places] = self._kernel.gram(self._X[new[block]], self._X, self._params)
            self._places[new[block]] = places
            self._count += len(places)
        return True
