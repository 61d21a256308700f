"""Solutions along a grid of C, each starting from the one before."""

from functools import cache
from typing import NamedTuple

import numpy as np

from harness.arrays import Floats, Ints
from harness.solvers.chunked import ChunkedMatrix
from harness.solvers.compilation import compile_once, compiled, compiled_allocating
from harness.solvers.dense import NOT_FINITE, catch_up, solve_dense
from harness.solvers.formulations import (
    ASCENT,
    BETA,
    DIAGONAL,
    EPSILON,
    HIGH,
    LOW,
    N_FIELDS,
    NU_SVM,
    TARGET,
    Duals,
    c_svm,
    joined,
)
from harness.solvers.progress import N_FACTS, REPEATS, go_on
from harness.solvers.stopping import Stop
from harness.solvers.working_set import SIZE, WorkingSet, empty_working_set

FROM_NOTHING = -1


class DenseMatrix(NamedTuple):
    K: Floats
    work: WorkingSet

    @property
    def diagonal(self) -> Floats:
        return self.K.diagonal()

    def times(self, beta: Floats) -> Floats:
        return self.K @ beta


Matrix = DenseMatrix | ChunkedMatrix


class Points(NamedTuple):
    """Room for the solutions of some Duals at a number of points, such as a grid's candidates."""

    betas: Floats  # one dual's (points, columns) after another
    facts: Floats  # (duals, points, N_FACTS)

    @classmethod
    def empty(cls, duals: Duals, count: int) -> "Points":
        return cls(np.empty(count * duals.edges[-1]), np.empty((len(duals.splits), count, N_FACTS)))

    def beta(self, duals: Duals, position: int) -> Floats:
        """(points, columns) of one dual."""
        count, (start, stop) = self.facts.shape[1], duals.edges[position : position + 2]
        return self.betas[count * start : count * stop].reshape(count, -1)


def follow(
    matrix: Matrix,
    duals: Duals,
    Cs: Floats,
    stop: Stop,
    points: Points,
    span: tuple[int, int],
    start: int = FROM_NOTHING,
) -> None:
    """Fills a span of the points, one for each of the ascending `Cs`.

    `start` is where another span begins that has the same `Cs` on a similar kernel. The first C
    starts from there. For the ν-SVM, whose solutions along ν differ the most, every C does.
    """
    if isinstance(matrix, DenseMatrix):
        K, work = matrix
        is_finite = _follow_dense(K, work, *duals, Cs, stop, *points, *span, start)
    else:
        is_finite = _follow_in_chunks(matrix, duals, Cs, stop, points, slice(*span), start)
    if not is_finite:
        raise FloatingPointError("the solver met a value that is not finite. Scale the features")


def _follow_in_chunks(
    matrix: ChunkedMatrix,
    duals: Duals,
    Cs: Floats,
    stop: Stop,
    points: Points,
    span: slice,
    start: int,
) -> bool:
    """Each dual must have all of the matrix's columns."""
    for position, at_one in enumerate(np.split(duals.states, len(duals.splits), axis=1)):
        betas, facts = points.beta(duals, position), points.facts[position]
        state, split = at_one.copy(), int(duals.splits[position])
        state[[LOW, HIGH] if duals.kind == NU_SVM else [LOW, HIGH, BETA]] *= Cs[0]
        if start != FROM_NOTHING:
            state[BETA] = betas[start]
        state[DIAGONAL], state[ASCENT] = matrix.diagonal, state[TARGET] - matrix.times(state[BETA])
        k, aim = 0, stop.tol * stop.leeway
        while k < len(Cs):
            if (steps := matrix.solve(state, split, aim, stop.max_iter)) == NOT_FINITE:
                return False
            k, aim = go_on(
                state, duals.kind, split, Cs, stop, k, aim, steps, betas[span], facts[span]
            )
    return True


@compiled_allocating
def _follow_dense(
    whole: Floats,
    work: WorkingSet,
    kind: int,
    states: Floats,
    columns: Ints,
    edges: Ints,
    splits: Ints,
    Cs: Floats,
    stop: Stop,
    all_betas: Floats,
    all_facts: Floats,
    first: int,
    end: int,
    start: int,
) -> bool:
    count = all_facts.shape[1]
    for position, split in enumerate(splits):
        edge, n = edges[position], edges[position + 1] - edges[position]
        betas = all_betas[count * edge : count * (edge + n)].reshape((count, n))
        facts, K = all_facts[position], whole
        if n < len(whole):
            K = np.empty((n, n))
            _copy_part(whole, columns[edge : edge + n], K)
        state, known = np.empty((N_FIELDS, n)), np.empty(n)
        rows, changes = np.empty(n, np.int64), np.empty(n)
        _begin(state, states[:, edge:], K, Cs[0])
        work.layout[SIZE], k, latest, aim = 0, n - n, -1, stop.tol * stop.leeway
        while k < len(Cs):
            has_start = k == 0 or (kind == NU_SVM and start >= 0 and not facts[start + k, REPEATS])
            if has_start and latest < k:
                source = states[BETA, edge:] if start == FROM_NOTHING else betas[start + k]
                scale = Cs[0] if start == FROM_NOTHING and kind != NU_SVM else 1.0
                for t in range(n):
                    known[t], state[BETA, t] = state[BETA, t], scale * source[t]
                catch_up(state, K, known, rows, changes)
            steps, latest = solve_dense(K, state, split, aim, stop.max_iter, work), k
            if steps == NOT_FINITE:
                return False
            k, aim = go_on(
                state, kind, split, Cs, stop, k, aim, steps, betas[first:end], facts[first:end]
            )
    return True


@compiled
def _begin(state: Floats, at_one: Floats, K: Floats, C: float) -> None:
    """At β = 0."""
    for t in range(len(K)):
        state[BETA, t], state[DIAGONAL, t], state[EPSILON, t] = 0.0, K[t, t], at_one[EPSILON, t]
        state[LOW, t], state[HIGH, t] = C * at_one[LOW, t], C * at_one[HIGH, t]
        state[ASCENT, t] = state[TARGET, t] = at_one[TARGET, t]


@compiled
def _copy_part(whole: Floats, columns: Ints, part: Floats) -> None:
    for i in range(len(columns)):
        source, row = whole[columns[i]], part[i]
        for t in range(len(columns)):
            row[t] = source[np.uint64(columns[t])]  # unsigned, so that it cannot wrap


def _exercise() -> None:
    K, duals = np.eye(2), joined([c_svm(np.array([-1.0, 1.0]))])
    chunked = ChunkedMatrix(
        lambda rows: K[np.ix_(rows, rows)], lambda rows, by: by @ K[rows], np.ones(2), 2
    )
    for matrix in (DenseMatrix(K, empty_working_set(2)), chunked):
        follow(matrix, duals, np.ones(1), Stop(1e-3, 10), Points.empty(duals, 1), (0, 1))


@cache
def load() -> None:
    """Compiles the solver or reads it from the cache, so that no timing includes that."""
    compile_once(_exercise)
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise each
    # kernel matrix comes fresh from the system, which takes a sixth of a small search's time.
    np.empty(30 << 20, dtype=np.uint8)
