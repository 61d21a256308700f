"""The kernel values among some training rows, kept within the memory budget."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import isqrt

import numpy as np

from harness.arrays import Features, Floats, Ints, Params
from harness.kernels.kernel import Kernel, row_blocks
from harness.solvers.chunked import ChunkedMatrix
from harness.solvers.dense import WORKSPACE_SHARE
from harness.solvers.paths import DenseMatrix, Matrix
from harness.solvers.smo import MAX_ROWS

# The shared base, the kernel values, and the solver's workspace.
BYTES_PER_PAIR = 8 * (2 + WORKSPACE_SHARE)
_LARGEST_CHUNK = 8192
_MOST_REAPPLIED = 10  # in a row, since rounding errors grow
# Bytes, for about 5,000 rows. One fit of more is sooner solved in chunks, which skip most values.
WHOLE_MATRIX_FOR_ONE_FIT = 450_000_000
_MOST_KEPT = 2_000_000_000  # bytes


def most_rows_at_once(memory: int) -> int:
    """A larger problem is solved in chunks."""
    return min(isqrt(int(memory / BYTES_PER_PAIR)), MAX_ROWS)


@dataclass(eq=False)
class Matrices:
    """Hands out one matrix at a time: the next overwrites it."""

    kernel: Kernel
    X: Features
    memory: int
    copies: int = 1  # of each row. Regression has two variables for a row.
    _base: Floats | None = None
    _earlier: Params | None = None  # whose values the matrix holds
    _n_reapplied: int = 0

    def at(self, params: Params) -> Matrix:
        n, most = self.copies * self.X.shape[0], most_rows_at_once(self.memory)
        if n > most:
            return self._on_demand(params, min(most, _LARGEST_CHUNK))
        if self.kernel.base_depends_on_params:
            self._base = None
        if self._base is None:
            self._base = self.kernel.base(self.X, self.X, params)
        out, workspace = self._buffers
        if self.copies == 1:
            return DenseMatrix(self._values(self._base, params, out), workspace)
        values, rows = (
            self.kernel.apply(self._base, params, np.empty_like(self._base)),
            len(self._base),
        )
        out.reshape(self.copies, rows, self.copies, rows)[:] = values[:, None]
        return DenseMatrix(out, workspace)

    def _values(self, base: Floats, params: Params, out: Floats) -> Floats:
        earlier, self._earlier = self._earlier, params
        self._n_reapplied = 0 if earlier is None else (self._n_reapplied + 1) % _MOST_REAPPLIED
        if earlier is None or not self._n_reapplied:
            return self.kernel.apply(base, params, out)
        return self.kernel.reapply(base, params, out, earlier)

    @cached_property
    def _buffers(self) -> tuple[Floats, Floats]:
        n = self.copies * self.X.shape[0]
        return np.empty((n, n)), np.empty(int(WORKSPACE_SHARE * n * n))

    def _on_demand(self, params: Params, most_rows: int) -> ChunkedMatrix:
        n = self.X.shape[0]

        def among(rows: Ints) -> Floats:
            return self.kernel.gram(self.X[rows % n], self.X[rows % n], params)

        def combine(rows: Ints, weights: Floats) -> Floats:
            return np.tile(
                self.kernel.expand(self.X, self.X[rows % n], weights, params), self.copies
            )

        return ChunkedMatrix(among, combine, most_rows)


class _ColumnCache:
    """A matrix too large to compute whole, for one fit. Each column that it needs is kept.

    The solver returns to the same few rows again and again, and never asks for most others.
    """

    def __init__(
        self, on_demand: ChunkedMatrix, column_of: Callable[[Ints], Floats], n: int, memory: int
    ) -> None:
        self._on_demand, self._column_of = on_demand, column_of
        self._columns = np.empty((min(memory // (8 * n), n), n))  # untouched pages cost nothing
        self._places, self._count = np.full(n, -1), 0

    def among(self, rows: Ints) -> Floats:
        if not self._holds(rows):
            return self._on_demand.among(rows)
        return np.asarray(self._columns[self._places[rows, None], rows])

    def combine(self, rows: Ints, weights: Floats) -> Floats:
        if not self._holds(rows):
            return self._on_demand.combine(rows, weights)
        by_place = np.bincount(self._places[rows], weights, self._count)
        return np.asarray(by_place @ self._columns[: self._count])

    def _holds(self, rows: Ints) -> bool:
        """Computes the columns that it lacks, if there is room for them."""
        new = rows[self._places[rows] < 0]
        if self._count + len(new) > len(self._columns):
            return False
        for block in row_blocks(len(new), len(self._places), least=512):
            places = self._count + np.arange(len(new[block]))
            self._columns[places], self._places[new[block]] = self._column_of(new[block]), places
            self._count += len(places)
        return True


def for_one_fit(kernel: Kernel, X: Features, params: Params, memory: int) -> Matrix:
    matrix = Matrices(kernel, X, min(memory, WHOLE_MATRIX_FOR_ONE_FIT)).at(params)
    if isinstance(matrix, DenseMatrix) or memory <= WHOLE_MATRIX_FOR_ONE_FIT:
        return matrix
    spare = min(memory - WHOLE_MATRIX_FOR_ONE_FIT, _MOST_KEPT)
    kept = _ColumnCache(matrix, lambda rows: kernel.gram(X[rows], X, params), X.shape[0], spare)
    return ChunkedMatrix(kept.among, kept.combine, matrix.most_rows)
