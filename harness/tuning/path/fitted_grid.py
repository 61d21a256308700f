"""All binary machines of one kernel's candidates, fitted and evaluated together."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from harness.arrays import Features, Floats, Ints, Params
from harness.kernels.kernel import Kernel, row_blocks
from harness.learners.svm.matrices import KernelValues
from harness.learners.svm.multiclass import Problem
from harness.learners.svm.soft_margin import SoftMargin
from harness.learners.svm.solutions import Run, solve_runs
from harness.learners.training import Training

_VALUES_AT_ONCE = 1 << 22
_FEW_COEFFICIENTS = 3000  # of one candidate
# With this many training rows the search may stop at so many times `tol`. The odd held-out row that
# changes sides for it is then lost in the noise of a score.
_MANY_ROWS, _LEEWAY = 400, 10.0


class _Part(NamedTuple):
    """Training rows that take part in the same problems: a class of one-vs-one, or all rows."""

    rows: Ints
    problems: list[int]
    beta: Floats  # (candidates, problems, rows)


class FittedGrid:
    """Its arrays follow the order of the candidates in `runs`."""

    def __init__(
        self, learner: SoftMargin, kernel: Kernel, training: Training, runs: list[Run]
    ) -> None:
        self._kernel, self._X = kernel, training.X
        self._candidates = [params for run in runs for params in run]
        count, y = len(self._candidates), training.y
        problems = learner.strategy.problems(len(training.classes))
        # A row is in few of the duels. On many rows, leaving out the others' zeros pays.
        by_class = learner.strategy.one_vs_one and len(y) * (len(problems) - 1) > _FEW_COEFFICIENTS
        self._parts = []
        for c in range(len(training.classes) if by_class else 1):
            rows = np.flatnonzero(y == c) if by_class else np.arange(len(y))
            own = [
                p
                for p, each in enumerate(problems)
                if not by_class or c in (each.negative, each.positive)
            ]
            self._parts.append(_Part(rows, own, np.zeros((count, len(own), len(rows)))))
        self._b = np.empty((count, len(problems)))
        self.converged = np.ones(count, dtype=bool)
        self.repeats = np.ones(count, dtype=bool)  # the very machines of the candidate before
        self.constant: dict[int, Problem] = {}  # by candidate: a problem whose w is 0

        stop = learner.stop(training)._replace(leeway=_LEEWAY if len(y) >= _MANY_ROWS else 1.0)
        constants = []
        for p, found in enumerate(solve_runs(learner, kernel, training, runs, stop)):
            self._b[:, p] = found.b
            self.converged &= found.converged
            self.repeats &= found.repeats
            constants.append(found.is_constant)
            if by_class:  # the negative rows come first
                negative, positive = (part for part in self._parts if p in part.problems)
                n_negative = len(negative.rows)
                negative.beta[:, negative.problems.index(p)] = found.beta[:, :n_negative]
                positive.beta[:, positive.problems.index(p)] = found.beta[:, n_negative:]
            else:
                self._parts[0].beta[:, p, found.rows] = found.beta
        counts = [(part.beta != 0).any(axis=1).sum(axis=1) for part in self._parts]
        self.n_support: list[int] = np.sum(counts, axis=0).tolist()
        is_constant = np.transpose(constants)
        for part in self._parts:
            part.beta[is_constant[:, part.problems]] = 0.0
        for k, p in np.argwhere(is_constant).tolist():
            self.constant.setdefault(k, problems[p])

    def values(self, X: Features, chosen: Ints) -> Iterator[Floats]:
        """Decision values (chosen candidates, rows, problems), a block of X's rows at a time."""
        alike, end = [], 0  # the chosen with the same kernel values
        for _, own in groupby((self._candidates[k] for k in chosen), self._kernel_params):
            first, *others = own
            alike.append((first, slice(end, end := end + 1 + len(others))))
        step = max(1, _VALUES_AT_ONCE // self._b.size)
        for start in range(0, X.shape[0], step):
            block = X[start : start + step]
            sums = np.empty((self._b.shape[1], len(chosen), block.shape[0]))
            sums[:] = self._b[chosen].T[:, :, None]
            for part in self._parts:
                self._add(sums, part, block, chosen, alike)
            yield sums.transpose(1, 2, 0)

    def _kernel_params(self, params: Params) -> list[object]:
        return [params[key] for key in self._kernel.grid]

    def _add(
        self,
        sums: Floats,
        part: _Part,
        X: Features,
        chosen: Ints,
        alike: list[tuple[Params, slice]],
    ) -> None:
        beta = part.beta[chosen]
        support = np.flatnonzero(beta.any(axis=(0, 1)))
        products = np.empty((*beta.shape[:2], X.shape[0]))
        for block in row_blocks(len(support), X.shape[0]):
            own = support[block]
            values = KernelValues(self._kernel, self._X[part.rows[own]], X)
            coefficients = beta if len(own) == len(part.rows) else beta.take(own, axis=2)
            for params, span in alike:
                flat = products[span].reshape(-1, X.shape[0])
                np.matmul(coefficients[span].reshape(-1, len(own)), values.at(params), out=flat)
            for place, p in enumerate(part.problems):
                sums[p] += products[:, place]
