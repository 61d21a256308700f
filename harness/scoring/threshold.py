"""Where a model's values are cut into the two labels."""

from dataclasses import dataclass

import numpy as np

from harness.arrays import Floats, Ints
from harness.scoring.decision import Decision
from harness.scoring.metric import TIE, Metric
from harness.scoring.metrics import BALANCED_ERROR, COST
from harness.scoring.of_labels import OfCounts
from harness.scoring.task import Task

ALWAYS = 1e300  # a cut past every value. JSON has no infinity.
_VALUES_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Threshold:
    """The config keys. Without a probability it is tuned."""

    probability: float | None = None  # of the positive class
    min_sensitivity: float | None = None
    min_specificity: float | None = None

    @property
    def settings(self) -> dict[str, float | str]:
        least = {"min_sensitivity": self.min_sensitivity, "min_specificity": self.min_specificity}
        if given := {key: value for key, value in least.items() if value}:
            return dict(given)
        return {"threshold": self.probability or "tuned"}

    def tuned_cut(
        self, task: Task, metric: Metric, values: Floats, truth: Ints, weights: Floats | None = None
    ) -> float:
        """The best one for out-of-fold `values`. Of equally good ones it is the middle one."""
        return self.tuned_cuts(task, metric, values[None], truth, weights)[0]

    def tuned_cuts(
        self, task: Task, metric: Metric, values: Floats, truth: Ints, weights: Floats | None = None
    ) -> list[float]:
        """As `tuned_cut`, for each row of `values`, such as a grid's candidates."""
        parts = np.array_split(values, min(1 + values.size // _VALUES_AT_ONCE, len(values)))
        own = np.ones(len(truth)) if weights is None else weights
        return [cut for part in parts for cut in self._best_cuts(task, metric, part, truth, own)]

    def _best_cuts(
        self, task: Task, metric: Metric, values: Floats, truth: Ints, weights: Floats
    ) -> list[float]:
        order, n = values.argsort(axis=1), len(truth)
        ends = np.full((len(values), 1), ALWAYS)
        ordered = np.hstack([-ends, np.take_along_axis(values, order, axis=1), ends])
        is_cut = ordered[:, 1:] > ordered[:, :-1]  # none lies between equal values
        # (classes, candidates, cuts). The rows below a cut are called the earlier class.
        by_class = np.array([weights * (1 - truth), weights * truth])
        below = np.zeros((2, len(values), n + 1))
        np.cumsum(by_class[:, order], axis=2, out=below[..., 1:])
        above, counts = below[..., -1:] - below, by_class.sum(axis=1)
        right, actual, called = (
            np.moveaxis(each, 0, -1)
            for each in np.broadcast_arrays(
                np.array([below[0], above[1]]),
                below[..., -1:],
                np.array([below[0] + below[1], above[0] + above[1]]),
            )
        )
        goal = objective(task, metric)
        losses = abs(goal.formula(task, right, actual, called) - goal.best)
        least = {task.positive: self.min_sensitivity, 1 - task.positive: self.min_specificity}
        for label, share in least.items():
            if share and (total := counts[label]):
                # A cut just past k of a class's n rows keeps k/(n + 1) of its new rows, on average.
                # With weights, the 1 is what a row weighs that is drawn by its weight.
                one = by_class[label] @ by_class[label] / total
                needed = min(share * (total + one), total) - 1e-12 * total
                losses[right[..., label] < needed] = np.inf
        losses[~is_cut] = np.inf
        n_best = (is_cut & (losses <= losses.min(axis=1, keepdims=True) + TIE)).cumsum(axis=1)
        middles = (n_best > n_best[:, -1:] // 2).argmax(axis=1)
        # Where only the two ends are best, every row gets one label: the commoner one.
        at_ends = (n_best[:, -1] == 2) & (n_best[:, 0] == 1) & (n_best[:, -2] == 1)
        middles[at_ends] = n if counts[0] >= counts[1] else 0
        return [
            -ALWAYS if k == 0 else ALWAYS if k == n else float(own[k] + own[k + 1]) / 2
            for own, k in zip(ordered, middles.tolist(), strict=True)
        ]

    def cut_at_probability(self, task: Task, slope: float, offset: float) -> float:
        """`slope` and `offset` give the later class's log-odds."""
        assert self.probability
        log_odds = np.log(self.probability / (1 - self.probability)) * (1 if task.positive else -1)
        if slope > 0:
            return float((log_odds - offset) / slope)
        return -ALWAYS if offset >= log_odds else ALWAYS


def objective(task: Task, metric: Metric) -> OfCounts:
    """What a tuned threshold optimises. A Metric of scores or probabilities has no say in it."""
    if not isinstance(metric, OfCounts):
        metric = COST if task.miss_cost != 1 else BALANCED_ERROR
    assert isinstance(metric, OfCounts)
    return metric


def cut_at(decision: Decision, cut: float) -> Decision:
    """A value at or above the cut is the later class."""
    return decision._replace(predicted=(decision.pairwise()[:, 0] >= cut).astype(np.int64))
