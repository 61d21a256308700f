"""The one route to our solver. A search takes it with many candidates, and a refit with one."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from harness.arrays import Bools, Features, Floats, Ints, Params
from harness.kernels.kernel import Kernel, row_blocks
from harness.learners.svm.matrices import Matrices, most_rows_at_once
from harness.learners.svm.multiclass import Problem, Strategy
from harness.learners.training import Training
from harness.solvers.formulations import C_SVM, HIGH, LOW, NU_SVM, NU_SVR, Dual, joined
from harness.solvers.paths import FROM_NOTHING, Points, follow
from harness.solvers.progress import CONVERGED, IS_CONSTANT, MARGIN, REPEATS, B
from harness.solvers.stopping import Stop

# Candidates that differ only in C, or in the ν-SVM's ν, with `Formulation.bound` ascending.
Run = list[Params]

# In rows. Small duels take their kernel values from one matrix, which saves preparing one for each.
_SMALL_DUEL, _MOST_SHARED = 200, 2000
_LEAST_B = 1e-45  # a smaller b is 0. It would only tell which two training rows are the nearest.


class Formulation(Protocol):
    """See `SoftMargin`."""

    @property
    def strategy(self) -> Strategy: ...

    def bound(self, params: Params) -> float: ...

    def width(self, params: Params) -> float | None: ...

    def rows(self, training: Training, problem: Problem) -> Ints: ...

    def dual(self, training: Training, problem: Problem, rows: Ints, params: Params) -> Dual: ...


class Solutions(NamedTuple):
    """Of one binary problem, for each candidate: f(x) = Σ beta_i k(x_i, x) + b."""

    problem: Problem
    rows: Ints
    beta: Floats  # (candidates, rows)
    b: Floats
    converged: Bools
    is_constant: Bools  # w is 0, so f is b. For ν that means no margin, and so no solution.
    repeats: Bools  # the solution of the candidate before


def solve_runs(
    learner: Formulation, kernel: Kernel, training: Training, runs: list[Run], stop: Stop
) -> Iterator[Solutions]:
    """For each of the strategy's problems in turn. Runs that share kernel values are neighbours."""
    problems = learner.strategy.problems(len(training.classes))
    rows = {problem: learner.rows(training, problem) for problem in problems}
    n, sizes = len(training.y), [len(own) for own in rows.values()]
    most = min(_MOST_SHARED, most_rows_at_once(training.memory, kernel) // 2)
    are_small = max(sizes) < min(_SMALL_DUEL, n) and n <= most
    if are_small or all(np.array_equal(own, np.arange(n)) for own in rows.values()):
        yield from _on_one_matrix(learner, kernel, training, runs, stop, rows, np.arange(n))
    else:
        for problem, own in rows.items():
            yield from _on_one_matrix(learner, kernel, training, runs, stop, {problem: own}, own)


def _on_one_matrix(
    learner: Formulation,
    kernel: Kernel,
    training: Training,
    runs: list[Run],
    stop: Stop,
    rows: dict[Problem, Ints],
    among: Ints,
) -> Iterator[Solutions]:
    """The matrix is `among` one problem's rows, or all rows in their order."""
    by_width = {
        width: joined(
            [learner.dual(training, problem, own, params) for problem, own in rows.items()],
            np.concatenate(list(rows.values())),
        )
        for width, params in {learner.width(run[0]): run[0] for run in runs}.items()
    }
    duals, count = next(iter(by_width.values())), sum(map(len, runs))
    points, copies = Points.empty(duals, count), 2 if duals.kind == NU_SVR else 1
    matrices = Matrices(kernel, training.X[among], training.memory, copies, count == 1)
    first, latest = 0, dict[object, int]()  # the first point of the latest run on each path
    for run in runs:
        matrix, width = matrices.at(run[0]), learner.width(run[0])
        bounds = tuple(map(learner.bound, run))
        start = latest.get((bounds, width), FROM_NOTHING)
        span = (first, first + len(run))
        follow(matrix, by_width[width], np.array(bounds), stop, points, span, start)
        latest[bounds, width], first = span
        del matrix  # before the next is made
    del matrices

    flags = points.facts.transpose(0, 2, 1) != 0
    for position, (problem, own) in enumerate(rows.items()):
        beta, facts, flag = points.beta(duals, position), points.facts[position], flags[position]
        if duals.kind == NU_SVM:
            beta /= facts[:, MARGIN, None]
        elif duals.kind == NU_SVR:
            beta = beta[:, : len(own)] + beta[:, len(own) :]
        elif duals.kind == C_SVM and not facts[:, B].all():
            limits = duals.states[[LOW, HIGH], duals.edges[position] : duals.edges[position + 1]]
            _restore_tiny_b(kernel, training.X[own], runs, np.ptp(limits, axis=0), beta, facts)
        yield Solutions(
            problem, own, beta, facts[:, B], flag[CONVERGED], flag[IS_CONSTANT], flag[REPEATS]
        )


def _restore_tiny_b(
    kernel: Kernel, X: Features, runs: list[Run], weights: Floats, beta: Floats, facts: Floats
) -> None:
    """On a nearly diagonal matrix, b between classes of one size is lost in the solver's rounding.

    Yet it outweighs the rest of f on most new rows. If all rows are free, b is the mean of y − Kβ,
    where the labels and the diagonal cancel and can be left out.
    """
    for k, params in enumerate(params for run in runs for params in run):
        if facts[k, REPEATS]:
            facts[k, B] = facts[k - 1, B]
        elif not (facts[k, B] or facts[k, IS_CONSTANT]):
            shares = abs(beta[k]) / (params["C"] * weights)
            if shares.min() > 0 and shares.max() < 1 - 1e-9:
                total = 0.0
                for rows in row_blocks(len(shares), len(shares)):
                    values = kernel.gram(X[rows], X, params)
                    np.fill_diagonal(values[:, rows], 0.0)
                    total -= values.sum(axis=0) @ beta[k] / len(shares)
                facts[k, B] = total if _LEAST_B < abs(total) < 1e-13 else 0.0
