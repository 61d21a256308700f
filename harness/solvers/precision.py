"""How exactly a classifier is solved, and what holds where the optimum leaves its answer open.

These rules make a model the same by any route, so that the refit is what the search scored.

- LIBSVM's tolerance suits an f that varies by about 1. Where f varies by far less, or ν leaves a
  narrow margin, or new rows get values near 0 because K is nearly diagonal, the tolerance is a
  share of that signal.
- A signal that rounding could make is none: ν has no margin, or w is 0. Then f is b, which is ±1
  for the heavier class, or 0 between equal ones.
- Without a free support vector, b is the middle of its optimal range. See `state.multiplier`.
- A b that rounding could make is 0. `learners/solutions.py` restores it where it can.
"""

import numpy as np

from harness.arrays import Floats
from harness.solvers.compilation import compiled
from harness.solvers.formulations import ASCENT, BETA, C_SVM, DIAGONAL, NU_SVM, TARGET
from harness.solvers.state import multiplier
from harness.solvers.stopping import Stop

_SHARE, _LARGEST_SHARE = 5.0, 0.05  # of the signal: so many times `tol`, up to a limit
_ROUNDING = 1e-14  # a share of Σ|β| K_ii, and of the margin for b
_LEAST_SIGNAL = 1000  # times the rounding


@compiled
def judge(
    state: Floats, kind: int, split: int, stop: Stop, reached: float
) -> tuple[float, float, bool, float]:
    """Of a state that is optimal to `reached`: b, ρ, whether w is 0, and the tolerance it needs.

    f = Kβ/ρ + b. Only the ν-SVM has a ρ other than 1.
    """
    n, tol, loosest = state.shape[1], stop.tol, stop.tol * stop.leeway
    first = multiplier(state, n - n, split)
    second = multiplier(state, split, n) if split < n else first
    b = (first + second) / 2
    if kind != C_SVM and kind != NU_SVM:
        return b, 1.0, False, loosest

    beta, ascent, target, diagonal = state[BETA], state[ASCENT], state[TARGET], state[DIAGONAL]
    mean, weight, deviation, from_others = 0.0, 0.0, 0.0, 0.0
    for t in range(n):
        mean += (target[t] - ascent[t]) / n
    for t in range(n):
        value, own = target[t] - ascent[t], beta[t] * diagonal[t]
        weight += abs(own)
        deviation += abs(value - mean) / n
        from_others += abs(value - own + b) / n  # what a new row would get in this one's place
    if kind == NU_SVM:
        spread = margin = (first - second) / 2
        rounding = max(_ROUNDING * weight, 1e-150)
        least = _LEAST_SIGNAL * rounding
    else:
        spread, margin = 2 * deviation, 1.0
        rounding = _ROUNDING * (weight + 0.1)  # the ascent holds ±1 too
        least = min(_LEAST_SIGNAL * rounding, tol)

    signal = max(min(spread, from_others), reached)
    needed = min(max(min(_SHARE * tol, _LARGEST_SHARE) * signal, rounding), loosest)
    if spread + 10 * reached < least:
        needed = loosest
    if not spread >= least:
        return np.rint(b), 1.0, True, needed
    return b / margin if abs(b) > _ROUNDING * margin else 0.0, margin, False, needed
