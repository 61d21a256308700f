"""The linear SVM's primal, as a quadratic programme for Clarabel's interior-point method.

    minimise ½‖w‖² + Σ C_i ξ_i   subject to   y_i (w·x_i + b) ≥ 1 − ξ_i  and  ξ_i ≥ 0

b is not penalised. With an infinite C there are no slacks, which is the hard margin. A step costs
about n·p², so it suits n ≫ p.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from harness.arrays import Features, Floats


class Primal(NamedTuple):
    w: Floats
    b: float
    beta: Floats  # y·α, from the constraints' multipliers
    converged: bool


def solve_primal(X: Features, labels: Floats, C: Floats) -> Primal | None:
    """`labels` are ±1, and C is per row. None if a hard margin has no solution."""
    import clarabel

    (n, p), hard = X.shape, bool(np.isinf(C).all())
    margins = _signed_rows(X, labels)
    if hard:
        constraints, costs = -margins, np.zeros(p + 1)
    else:
        slack = sparse.eye(n)
        constraints = -sparse.bmat([[margins, slack], [None, slack]])
        costs = np.concatenate([np.zeros(p + 1), C])
    bounds = np.concatenate([-np.ones(n), np.zeros(constraints.shape[0] - n)])
    curvature = sparse.diags((np.arange(len(costs)) < p).astype(float), format="csc")
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    cones = [clarabel.NonnegativeConeT(len(bounds))]
    found = clarabel.DefaultSolver(
        curvature, costs, constraints.tocsc(), bounds, cones, settings
    ).solve()
    if hard and "PrimalInfeasible" in str(found.status):
        return None

    # An interior point never quite reaches a bound. Of each multiplier and its slack one tends
    # to zero, and the smaller is taken to be that one.
    multipliers, slacks = np.array(found.z), np.array(found.s)
    alpha = multipliers[:n]
    largest = np.minimum(C, alpha.max())
    if not hard:
        alpha = np.where(multipliers[n:] / C < slacks[n:], C, alpha)
    alpha = np.where(alpha / largest < slacks[:n], 0.0, alpha)
    return Primal(np.array(found.x[:p]), found.x[p], labels * alpha, str(found.status) == "Solved")


def linearly_separable(X: Features, labels: Floats, seconds: float) -> bool | None:
    """Whether some w and b give every y·f(x) ≥ 1. None if that is not decided in time."""
    margins = _signed_rows(X, labels)
    found = linprog(
        np.zeros(margins.shape[1]),
        A_ub=-margins,
        b_ub=-np.ones(len(labels)),
        bounds=(None, None),
        options={"time_limit": seconds},
    )
    return {0: True, 2: False}.get(found.status)


def primal_is_faster(n_rows: int, n_features: int) -> bool:
    """The crossover that experiments/primal_dual.py measures."""
    return n_rows >= max(2000, 20 * n_features)


def _signed_rows(X: Features, labels: Floats) -> Features:
    """Row i times (w, b) is y_i f(x_i)."""
    with_one = sparse.hstack([sparse.csr_matrix(X), np.ones((len(labels), 1))])
    return sparse.diags(labels) @ with_one
