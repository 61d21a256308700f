"""Populations to draw many datasets from, for experiments/calibration.py."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from harness.cli.composition.sweep import compose_sweep
from harness.data.dataset import Dataset, TimeColumn, from_frame
from harness.planning.plan import plan

Draw = Callable[[int, np.random.Generator], Dataset]


@dataclass(frozen=True)
class Population:
    name: str
    n_rows: int
    draw: Draw
    # The two learners' true scores are equal. With "noise" no feature says anything of the label.
    # With "twins" they are the same SVM, each on one of two halves of the features that are alike.
    null: str = ""
    one_out: bool = False


@cache
def bundled(name: str) -> Dataset:
    line = [f"dataset={name}", "learner=majority", "baselines=[]"]
    return plan(compose_sweep(line, False, []).jobs).cells[0].dataset


def sample(name: str, keep: tuple[str, ...] = (), detect: str = "") -> Draw:
    """Rows of a large bundled set: of the classes in `keep`, or `detect` against the rest."""

    def draw(n_rows: int, rng: np.random.Generator) -> Dataset:
        data = bundled(name)
        labels = np.array(data.classes)[data.y]
        rows = rng.choice(np.flatnonzero(np.isin(labels, keep or labels)), n_rows, replace=False)
        return made(data.X[rows], labels[rows] == detect if detect else labels[rows])

    return draw


def made(X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Dataset:
    return from_frame("draw", pd.DataFrame(X).add_prefix("x"), y, groups=groups)


def gaussians(
    n_rows: int,
    rng: np.random.Generator,
    distance: float,
    n_features: int = 5,
    shares: tuple[float, ...] = (0.5, 0.5),
) -> Dataset:
    """Classes in a row along the diagonal, `distance` standard deviations apart."""
    y = rng.choice(len(shares), n_rows, p=shares)
    return made(rng.normal(size=(n_rows, n_features)) + y[:, None] * distance / n_features**0.5, y)


def curved(n_rows: int, rng: np.random.Generator, shape: str, copies: int = 1) -> Dataset:
    """Rings or moons in two features, or in several pairs of features that are alike."""
    y, pairs = rng.integers(2, size=n_rows), []
    for _ in range(copies):
        angle = rng.uniform(0, 2 * np.pi if shape == "rings" else np.pi, n_rows)
        arc = np.column_stack([np.cos(angle), np.sin(angle)])
        inner = 0.5 * arc if shape == "rings" else [1, 0.5] - arc
        pairs.append(np.where(y[:, None], inner, arc) + rng.normal(0, 0.27, (n_rows, 2)))
    return made(np.hstack(pairs), y)


def xor(n_rows: int, rng: np.random.Generator) -> Dataset:
    corners = rng.choice([-1, 1], (n_rows, 2))
    return made(corners + rng.normal(0, 0.7, (n_rows, 2)), corners.prod(axis=1) > 0)


def grouped(n_rows: int, rng: np.random.Generator, size: int, one_label: bool) -> Dataset:
    """Each group, such as a patient, shifts the features of all its rows."""
    groups = np.arange(n_rows) // size
    y = rng.integers(2, size=n_rows)[groups if one_label else np.arange(n_rows)]
    shifts = rng.normal(size=(n_rows, 4))[groups]
    return made(0.8 * shifts + 0.6 * rng.normal(size=(n_rows, 4)) + 1.1 * y[:, None], y, groups)


def numbers(n_rows: int, rng: np.random.Generator, tails: float, shape: str = "wave") -> Dataset:
    """A numeric target with Student's noise, whose `tails` are its degrees of freedom."""
    X = rng.uniform(-2, 2, (n_rows, 3))
    signal = 2 * np.sin(1.5 * X[:, 0]) if shape == "wave" else X[:, 0] * X[:, 2]
    y = signal + X[:, 1] + 0.7 * rng.standard_t(tails, n_rows)
    return from_frame("draw", pd.DataFrame(X).add_prefix("x"), y, is_regression=True)


def concrete(n_rows: int, rng: np.random.Generator) -> Dataset:
    return bundled("concrete").sample(n_rows, int(rng.integers(2**31)))


def in_time(n_rows: int, rng: np.random.Generator, memory: float, horizon: int) -> Dataset:
    """Slowly moving features, and labels that look `horizon` steps ahead and so overlap."""
    shocks = rng.normal(size=(n_rows + 200, 3))
    X = lfilter([(1 - memory**2) ** 0.5], [1, -memory], shocks, axis=0)[200:]
    ahead = np.convolve(rng.normal(size=n_rows + horizon - 1), np.ones(horizon), "valid")
    data = made(X, X[:, 0] + X[:, 1] + 1.2 * ahead / horizon**0.5 > 0)
    return replace(data, times=np.arange(float(n_rows)), time=TimeColumn("t", False, horizon - 1))


# The constants of harness/analysis/uncertainty/calibrated.py were set on these alone.
FOR_SETTING = [
    Population("spambase", 100, sample("spambase")),
    Population("satimage, 6 classes", 200, sample("satimage")),
    Population("moons", 50, partial(curved, shape="moons")),
    Population("gaussians, 12% rare", 200, partial(gaussians, distance=2.2, shares=(0.88, 0.12))),
    Population("gaussians, far apart", 100, partial(gaussians, distance=4.5)),
    Population("30 groups of one label", 150, partial(grouped, size=5, one_label=True)),
    Population("xor", 500, xor),
    Population("noise", 100, partial(gaussians, distance=0), "noise"),
    Population("twin gaussians", 100, partial(gaussians, distance=2.4, n_features=6), "twins"),
    Population("in time, 8 steps ahead", 480, partial(in_time, memory=0.8, horizon=8)),
    Population("in time, no memory", 180, partial(in_time, memory=0.0, horizon=1)),
    Population("a number, normal noise", 80, partial(numbers, tails=1000)),
    Population("a number, tails of t(4)", 150, partial(numbers, tails=4)),
]
FOR_REPORTING = [
    Population("letters B, E, R and S", 150, sample("letter", tuple("BERS"))),
    Population("letters H and K, one out", 50, sample("letter", tuple("HK")), one_out=True),
    Population("rings", 80, partial(curved, shape="rings")),
    Population("satimage, 10% rare", 300, sample("satimage", detect="damp grey soil")),
    Population("letters A and Z", 100, sample("letter", tuple("AZ"))),
    Population("20 groups of mixed labels", 200, partial(grouped, size=10, one_label=False)),
    Population("gaussians", 1000, partial(gaussians, distance=2, n_features=4)),
    Population(
        "noise, 3 classes", 150, partial(gaussians, distance=0, shares=(1 / 3,) * 3), "noise"
    ),
    Population("twin moons", 200, partial(curved, shape="moons", copies=2), "twins"),
    Population("in time, 13 steps ahead", 900, partial(in_time, memory=0.9, horizon=13)),
    Population("in time, 3 steps ahead", 240, partial(in_time, memory=0.6, horizon=3)),
    Population("concrete", 100, concrete),
    Population("a number, tails of t(3)", 200, partial(numbers, tails=3, shape="saddle")),
]
