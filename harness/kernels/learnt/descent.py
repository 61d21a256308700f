"""Learns a View by a few steps of Adam on the leave-one-out error of kernel ridge regression.

Each step takes a small batch of rows, so that time and memory hardly grow with the table. The
steps are few on purpose: stopping early is what keeps a View from fitting noise.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from harness.arrays import Floats, Ints
from harness.kernels.learnt.views import Parameter, View

_RATE = 0.3
_FIRST_RIDGE, _LEAST_RIDGE = 0.3, 1e-3
_MOMENTUM, _MEMORY = 0.7, 0.9  # Adam's two decays
_FAINT = 0.5  # a gradient far under this moves its parameter little


def learn(view: View, targets: Floats, weights: Floats) -> None:
    """`targets` is (rows, outputs), with a mean square of 1."""
    from harness.kernels.loops import decay

    log_ridge = np.log([_FIRST_RIDGE])
    movers = [_Adam(each) for each in (*view.parameters, Parameter(log_ridge, 1))]
    n_steps, batch_size = _schedule(len(targets))
    for step, rows in enumerate(_batches(len(targets), n_steps, batch_size)):
        distances = view.distances(rows)
        K, ridge = np.empty_like(distances), np.exp(log_ridge)
        decay(distances, 1.0, K)
        by_entry = loss_gradient(K, ridge.item() + _LEAST_RIDGE, targets[rows], weights[rows])
        by_entry *= len(targets) / len(rows) / 2
        gradients = [*view.gradients(-by_entry * K), ridge * by_entry.trace()]
        rate = _RATE * min(1, 2 * (1 - step / n_steps))
        for mover, gradient in zip(movers, gradients, strict=True):
            mover.descend(gradient, rate, step + 1)


def loss_gradient(K: Floats, ridge: float, targets: Floats, weights: Floats) -> Floats:
    """By each entry of K, of the summed loss √(1 + r²) of the leave-one-out residuals r.

    With Q the inverse of K + 1 + ridge · I, those are (Q · targets) over Q's diagonal (Rasmussen
    and Williams 2006, section 5.4.2). It is scaled by the residuals' size, as a likelihood's is.
    """
    system = K + 1  # the constant is an intercept
    system.flat[:: len(K) + 1] += ridge
    root, _ = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
    inverse_root, _ = lapack.dtrtri(root, lower=True, overwrite_c=True)
    inverse = inverse_root.T @ inverse_root
    duals, diagonal = inverse @ targets, inverse.diagonal()[:, None]
    residuals = duals / diagonal
    slopes = weights[:, None] * residuals / np.sqrt(1 + np.square(residuals))
    slopes /= ((slopes * residuals).sum() or 1.0) / len(K)
    by_duals = (inverse @ (slopes / diagonal)) @ duals.T
    inverse *= np.sqrt(2 * (slopes * residuals / diagonal).sum(axis=1))
    return np.asarray(inverse @ inverse.T - by_duals - by_duals.T)


def _schedule(n_rows: int) -> tuple[int, int]:
    """The number of steps, and the rows in each."""
    n_steps, batch_size = np.clip(n_rows // 30, 20, 80), np.clip(n_rows // 10, 80, 320)
    return int(n_steps), min(n_rows, int(batch_size))


def _batches(n_rows: int, n_steps: int, size: int) -> Iterator[Ints]:
    random, order = np.random.default_rng(0), np.empty(0, dtype=np.int64)
    for _ in range(n_steps):
        if len(order) < size:
            order = random.permutation(n_rows)
        yield order[:size]
        order = order[size:]


class _Adam:
    def __init__(self, parameter: Parameter) -> None:
        self._parameter = parameter
        self._mean = self._square = np.zeros(1)

    def descend(self, gradient: Floats, rate: float, count: int) -> None:
        square = np.square(gradient).mean() if self._parameter.is_one_block else np.square(gradient)
        self._mean = _MOMENTUM * self._mean + (1 - _MOMENTUM) * gradient
        self._square = _MEMORY * self._square + (1 - _MEMORY) * square
        size = np.sqrt(self._square / (1 - _MEMORY**count) + _FAINT**2)
        length = rate * self._parameter.rate / (1 - _MOMENTUM**count)
        self._parameter.values -= length * self._mean / size
