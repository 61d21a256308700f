"""All binary machines of one kernel's candidates, fitted and evaluated together."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from harness.arrays import Features, Floats, Ints, Params
from harness.evaluation.path.binary import BinaryProblem
from harness.evaluation.path.degenerate import tied_for_largest
from harness.kernels.kernel import Kernel, row_blocks
from harness.learners.learner import Training
from harness.learners.matrices import Matrices
from harness.learners.multiclass import Problem
from harness.learners.soft_margin import SoftMargin

_VALUES_AT_ONCE = 1 << 22
_SMALL_DUEL = 150  # with fewer rows, calling LIBSVM duel by duel costs more than sharing saves


class FittedGrid:
    """`paths` are runs of candidates with the same kernel values. Arrays follow their order."""

    def __init__(
        self,
        learner: SoftMargin,
        kernel: Kernel,
        training: Training,
        paths: list[list[Params]],
        only_signs_count: bool,
    ) -> None:
        self._kernel, self._training, self._paths = kernel, training, paths
        ends = list(accumulate(map(len, paths), initial=0))
        self._spans = [slice(*span) for span in pairwise(ends)]
        grids = [tuple(each.get("C") or each["nu"] for each in path) for path in paths]
        shared = {grid: np.array(grid, dtype=float) for grid in grids}
        self._values = [shared[grid] for grid in grids]  # of C or ν
        problems = learner.strategy.problems(len(training.classes))
        self._class_rows = [np.flatnonzero(training.y == c) for c in range(len(training.classes))]
        # A row takes part only in its own class's problems, which keeps one-vs-one compact.
        self._problems_of = [
            [
                p
                for p, each in enumerate(problems)
                if each.negative in (None, c) or each.positive == c
            ]
            for c in range(len(training.classes))
        ]
        self._beta = [
            np.zeros((ends[-1], len(own), len(rows)))
            for own, rows in zip(self._problems_of, self._class_rows, strict=True)
        ]
        self._b = np.zeros((ends[-1], len(problems)))
        self.converged = np.ones(ends[-1], dtype=bool)
        # Candidates without a solution here. Each takes one plain fit.
        self.left_open = np.zeros(ends[-1], dtype=bool)
        self.without_margin: dict[int, Problem] = {}  # the candidates whose ν is too small
        duel_rows = 2 * len(training.y) / len(training.classes)
        many_duels = learner.strategy.one_vs_one and len(problems) > 1
        self._leaves_whole_fits = many_duels and duel_rows < _SMALL_DUEL

        sharing: dict[bytes, dict[int, BinaryProblem]] = {}
        is_tied = tied_for_largest(training, learner.options.class_weight, learner.options.tol)
        for p, problem in enumerate(problems):
            sides = [is_tied[c] for c in (problem.negative, problem.positive) if c is not None]
            breaks_a_tie = all(sides) if only_signs_count else any(sides)
            binary = BinaryProblem(
                learner, kernel, training, problem, only_signs_count, breaks_a_tie
            )
            sharing.setdefault(binary.rows.tobytes(), {})[p] = binary
        for same_rows in sharing.values():
            self._fit(same_rows)

    def n_support(self) -> list[int]:
        counts = np.sum([beta.any(axis=1).sum(axis=1) for beta in self._beta], axis=0)
        return [int(count) for count in counts]

    def values(self, X: Features) -> Iterator[Floats]:
        """Decision values (candidates, rows, problems), a block of X's rows at a time."""
        supports = [np.flatnonzero(beta.any(axis=(0, 1))) for beta in self._beta]
        step = max(1, _VALUES_AT_ONCE // self._b.size)
        for start in range(0, X.shape[0], step):
            block = X[start : start + step]
            sums = np.zeros((*self._b.shape, block.shape[0]))
            for c, support in enumerate(supports):
                for part in row_blocks(len(support), block.shape[0]):
                    self._add_class(sums, c, support[part], block)
            sums += self._b[:, :, None]
            yield sums.transpose(0, 2, 1)

    def _fit(self, problems: dict[int, BinaryProblem]) -> None:
        training, rows = self._training, next(iter(problems.values())).rows
        matrices = Matrices(self._kernel, training.X[rows], training.memory)
        places = {c: np.flatnonzero(training.y[rows] == c) for c in np.unique(training.y[rows])}
        slots = {c: {p: self._problems_of[c].index(p) for p in problems} for c in places}
        for candidates, values, span in zip(self._paths, self._values, self._spans, strict=True):
            matrix = matrices.at(candidates[0])
            for p, binary in problems.items():
                path, is_open = binary.warm_started(matrix, values)
                if self._leaves_whole_fits:
                    self.left_open[span] |= is_open
                elif is_open.any():
                    binary.settle(matrix, candidates, path, is_open)
                if not path.feasible.all():
                    for k in np.flatnonzero(~path.feasible).tolist():
                        self.without_margin.setdefault(span.start + k, binary.problem)
                self._b[span, p] = path.b
                self.converged[span] &= path.converged
                for c, own in places.items():
                    self._beta[c][span, slots[c][p]] = path.beta.take(own, axis=1)
            del matrix  # before the next is made

    def _add_class(self, sums: Floats, c: int, support: Ints, X: Features) -> None:
        kernel, centres = self._kernel, self._training.X[self._class_rows[c][support]]
        base, out = None, np.empty((len(support), X.shape[0]))
        for candidates, span in zip(self._paths, self._spans, strict=True):
            if base is None or kernel.base_depends_on_params:
                base = kernel.base(centres, X, candidates[0])
            beta = self._beta[c][span].take(support, axis=2)
            product = beta.reshape(-1, len(support)) @ kernel.apply(base, candidates[0], out)
            sums[span, self._problems_of[c]] += product.reshape(*beta.shape[:2], -1)
