"""The dual problem in the one form that the solver takes, and each SVM in that form.

    minimise ½ βᵀKβ − pᵀβ + Σ ε|β|   subject to   low ≤ β ≤ high  and a fixed sum of β in each block

K is positive semi-definite, and low ≤ 0 ≤ high are multiples of one number, C. The blocks are
[0, split) and [split, n), of which the second may be empty.

A state is an array with the rows below and a column for each β. TARGET is p, ASCENT is p − Kβ, and
DIAGONAL is K's. RISE is what raising β gains, and FALL what lowering it costs. A state is optimal
when no RISE is more than `tol` above a FALL of its block, which is LIBSVM's rule.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from harness.arrays import Floats, Ints

BETA, ASCENT, LOW, HIGH, TARGET, EPSILON, DIAGONAL, RISE, FALL, N_FIELDS = range(10)
C_SVM, NU_SVM, EPSILON_SVR, NU_SVR, ONE_CLASS = range(5)


class Dual(NamedTuple):
    kind: int
    state: Floats  # at C = 1, with a feasible β
    split: int


class Duals(NamedTuple):
    """Of one kind and on one kernel matrix, side by side."""

    kind: int
    states: Floats
    columns: Ints  # the matrix's for each of theirs. Read only for a dual that has fewer than it.
    edges: Ints  # where each dual's columns begin, and where the last one's end
    splits: Ints


def joined(duals: list[Dual], columns: Ints | None = None) -> Duals:
    edges = np.array([0, *accumulate(dual.state.shape[1] for dual in duals)])
    return Duals(
        duals[0].kind,
        np.concatenate([dual.state for dual in duals], axis=1),
        np.arange(edges[-1]) if columns is None else columns,
        edges,
        np.array([dual.split for dual in duals]),
    )


def c_svm(limits: Floats) -> Dual:
    """β = yα and p = y, in one block. A row's limit is its label times its weight."""
    state = _one_sided(limits)
    state[TARGET] = np.sign(limits)
    return Dual(C_SVM, state, len(limits))


def nu_svm(limits: Floats) -> Dual:
    """p = 0 and C = 1/ν. Each class is a block with the sum ∓n/2, and the negative rows come first.

    A row's limit is its label times its weight, and n is the sum of the weights.
    Divided by its margin ρ, a solution is that of a C-SVM. Below some ν the classes' reduced convex
    hulls meet, and no solution has a margin (Chang and Lin 2001).
    """
    state, split = _one_sided(limits), int(np.count_nonzero(limits < 0))
    negative, positive = -limits[:split].sum(), limits[split:].sum()
    state[BETA] = limits * (negative + positive) / (2 * np.where(limits < 0, negative, positive))
    return Dual(NU_SVM, state, split)


def epsilon_svr(y: Floats, weights: Floats, epsilon: float) -> Dual:
    """p = y, in one block. β has either sign."""
    state = np.zeros((N_FIELDS, len(y)))
    state[LOW], state[HIGH], state[TARGET], state[EPSILON] = -weights, weights, y, epsilon
    return Dual(EPSILON_SVR, state, len(y))


def nu_svr(y: Floats, weights: Floats, nu: float) -> Dual:
    """A row has a β that pulls f down and one that pulls it up, so K is twice as long and wide.

    Each kind is a block with the sum ∓Cνn/2, and p = y (Chang and Lin 2002).
    """
    state = _one_sided(np.concatenate([-weights, weights]))
    state[TARGET] = np.tile(y, 2)
    # The optimum as C nears 0: the lowest rows pull down, and the highest pull up.
    for first, sign, order in ((0, -1, np.argsort(y)), (len(y), 1, np.argsort(-y))):
        before = np.cumsum(weights[order]) - weights[order]
        pull = np.clip(nu * weights.sum() / 2 - before, 0, weights[order])
        state[BETA, first + order] = sign * pull
    return Dual(NU_SVR, state, len(y))


def one_class(weights: Floats, nu: float) -> Dual:
    """p = 0 and C = 1, in one block with the sum νn (Schölkopf et al. 2001). Then b is −ρ."""
    state = _one_sided(weights)
    state[BETA] = nu * weights
    return Dual(ONE_CLASS, state, len(weights))


def _one_sided(limits: Floats) -> Floats:
    state = np.zeros((N_FIELDS, len(limits)))
    state[LOW], state[HIGH] = np.minimum(limits, 0), np.maximum(limits, 0)
    return state
