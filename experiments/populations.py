"""Populations to draw many datasets from, for experiments/calibration.py."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from harness.cli.composition.sweep import compose_sweep
from harness.data.dataset import Dataset, TimeColumn, from_frame
from harness.data.novelty import as_novelty
from harness.planning.plan import plan

Draw = Callable[[int, np.random.Generator], Dataset]


@dataclass(frozen=True)
class Population:
    name: str
    n_rows: int
    draw: Draw
    keys: str = ""  # of the command, beside those that all populations share
    # The two learners' true scores are equal. With "noise" no feature says anything of the label.
    # With "twins" they are the same SVM, each on one of two halves of the features that are alike.
    null: str = ""


@cache
def bundled(name: str) -> Dataset:
    line = [f"dataset={name}", "learner=majority", "baselines=[]"]
    return plan(compose_sweep(line, False, []).jobs).cells[0].dataset


def sample(
    name: str, keep: Sequence[str] = (), detect: Sequence[str] = (), columns: slice = slice(None)
) -> Draw:
    """Rows of a large bundled set: of the classes in `keep`, or those in `detect` against the rest.

    With few of its columns the problem is harder.
    """

    def draw(n_rows: int, rng: np.random.Generator) -> Dataset:
        data = bundled(name)
        among = np.flatnonzero(np.isin(data.y, _codes(data, keep or data.classes)))
        rows = rng.choice(among, n_rows, replace=False)
        y = np.isin(data.y[rows], _codes(data, detect)) if detect else data.y[rows]
        return made(data.X[rows, columns], y if detect else np.unique(y, return_inverse=True)[1])

    return draw


def _codes(data: Dataset, labels: Sequence[str]) -> list[int]:
    return [data.classes.index(label) for label in labels]


def made(X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Dataset:
    return from_frame("draw", pd.DataFrame(X).add_prefix("x"), y.astype(int), groups=groups)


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


def two(distance: float, share: float = 0.5, n_features: int = 5) -> Draw:
    """Two Gaussian classes, of which the positive one has this `share`."""
    return partial(gaussians, distance=distance, n_features=n_features, shares=(1 - share, share))


def weighted(draw: Draw, spread: float, of_class_0: float = 1.0) -> Draw:
    """Log-normal weights, as in a survey. In a case-control sample one class weighs more."""

    def with_weights(n_rows: int, rng: np.random.Generator) -> Dataset:
        data = draw(n_rows, rng)
        weights = rng.lognormal(0, spread, n_rows) * np.where(data.y == 0, of_class_0, 1)
        return replace(data, row_weights=weights / weights.mean(), weight="weight")

    return with_weights


def novel(draw: Draw) -> Draw:
    """Its first class is the normal one."""
    return lambda n_rows, rng: as_novelty(draw(n_rows, rng), 0)


SPAM = sample("spambase", columns=slice(48, None))  # its punctuation and capitals
FIVE = "cv.repeats=5"
NOVELTY = "task=novelty baselines=[knn]"  # an isolation forest would take ten times as long

# The constants of harness/analysis/statistics were set on these, but for two: see the manual.
FOR_SETTING = [
    Population(
        "letters A to H, 30%", 160, sample("letter", detect="ABCDEFGH", columns=slice(8, 16))
    ),
    Population("spambase, punctuation", 100, SPAM, FIVE),
    Population("spambase, to find 90%", 200, SPAM, "min_sensitivity=0.9"),
    Population("satimage, 6 classes", 200, sample("satimage", columns=slice(16, 20))),
    Population("letters O and Q, one out", 40, sample("letter", "OQ"), "cv.outer=loo"),
    Population(
        "letters A and E, 8% rare", 250, sample("letter", detect="AE", columns=slice(6, 14))
    ),
    Population("moons", 50, partial(curved, shape="moons")),
    Population("gaussians, close, 30%", 160, two(1.0, 0.3), FIVE),
    Population("gaussians, close, 25%", 500, two(1.2, 0.25)),
    Population("gaussians, 10% rare", 200, two(2.0, 0.1)),
    Population("gaussians, far apart", 100, two(4.5)),
    Population("gaussians, costly misses", 150, two(1.8, 0.3), "miss_cost=4"),
    Population("30 groups of one label", 150, partial(grouped, size=5, one_label=True)),
    Population("xor", 400, xor),
    Population("noise", 100, two(0), null="noise"),
    Population("twin gaussians", 100, two(2.4, n_features=6), null="twins"),
    Population("in time, 8 steps ahead", 480, partial(in_time, memory=0.8, horizon=8)),
    Population("in time, no memory", 180, partial(in_time, memory=0.0, horizon=1)),
    Population("a number, normal noise", 80, partial(numbers, tails=1000), FIVE),
    Population("a number, tails of t(4)", 150, partial(numbers, tails=4)),
    Population("a number, saddle", 60, partial(numbers, tails=8, shape="saddle")),
    Population("gaussians, weighted", 150, weighted(two(1.8, 0.4), 0.7)),
    Population("novel gaussians", 150, novel(two(3.0, 0.2)), NOVELTY),
    Population("novel letters Q among O", 120, novel(sample("letter", "OQ")), NOVELTY),
]
FOR_REPORTING = [
    Population("dna, 25%", 160, sample("dna", detect=["ei"], columns=slice(96, 104))),
    Population(
        "letters S to Z, 30%", 160, sample("letter", detect="STUVWXYZ", columns=slice(7)), FIVE
    ),
    Population("letters B, E, R and S", 150, sample("letter", "BERS", columns=slice(8, 16))),
    Population("letters H and K, one out", 50, sample("letter", "HK"), "cv.outer=loo"),
    Population("letters U and V", 100, sample("letter", "UV", columns=slice(8, 16))),
    Population(
        "satimage, 10% rare",
        300,
        sample("satimage", detect=["damp grey soil"], columns=slice(16, 20)),
    ),
    Population("spambase, words", 120, sample("spambase", columns=slice(8)), "min_specificity=0.9"),
    Population("rings", 80, partial(curved, shape="rings"), FIVE),
    Population("20 groups of mixed labels", 200, partial(grouped, size=10, one_label=False)),
    Population("gaussians", 600, two(2, n_features=4)),
    Population(
        "noise, 3 classes", 150, partial(gaussians, distance=0, shares=(1 / 3,) * 3), null="noise"
    ),
    Population("twin moons", 200, partial(curved, shape="moons", copies=2), null="twins"),
    Population("in time, 3 steps ahead", 240, partial(in_time, memory=0.6, horizon=3)),
    Population("in time, 13 steps ahead", 600, partial(in_time, memory=0.9, horizon=13)),
    Population("concrete", 100, concrete),
    Population("a number, tails of t(3)", 200, partial(numbers, tails=3, shape="saddle")),
    Population("spambase, case-control", 200, weighted(SPAM, 0.4, of_class_0=3)),
    Population(
        "letters C and G, learnt",
        80,
        sample("letter", "CG", columns=slice(10, 16)),
        "kernel=learnt",
    ),
    Population("novel letters R among B", 160, novel(sample("letter", "BR")), NOVELTY),
]
