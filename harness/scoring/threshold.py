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

    def tuned_cut(self, task: Task, metric: Metric, values: Floats, truth: Ints) -> float:
        """The best one for out-of-fold `values`. Of equally good ones it is the middle one."""
        distinct, level = np.unique(values, return_inverse=True)
        cuts = np.concatenate([[-ALWAYS], (distinct[1:] + distinct[:-1]) / 2, [ALWAYS]])
        # (cuts, classes): the rows below each cut, which are called the earlier class.
        below = np.zeros((len(cuts), 2))
        below[1:] = np.bincount(2 * level + truth, minlength=2 * len(distinct)).reshape(-1, 2)
        below = below.cumsum(axis=0)
        actual = np.broadcast_to(below[-1], below.shape)
        right = np.column_stack([below[:, 0], actual[:, 1] - below[:, 1]])
        called = np.column_stack([below.sum(axis=1), len(truth) - below.sum(axis=1)])
        goal = objective(task, metric)
        losses = abs(goal.formula(task, right, actual, called) - goal.best)
        least = {task.positive: self.min_sensitivity, 1 - task.positive: self.min_specificity}
        for label, share in least.items():
            if share:
                # A cut just past k of a class's n rows keeps k/(n + 1) of its new rows, on average.
                n_rows = actual[0, label]
                losses[right[:, label] < min(share * (n_rows + 1) - 1e-9, n_rows)] = np.inf
        best = np.flatnonzero(losses <= losses.min() + TIE)
        if best.tolist() == [0, len(cuts) - 1]:  # one label for every row: then the commoner one
            return ALWAYS if actual[0, 0] >= actual[0, 1] else -ALWAYS
        return float(cuts[best[len(best) // 2]])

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


def cut_at(said: Decision, cut: float) -> Decision:
    """A value at or above the cut is the later class."""
    return said._replace(predicted=(said.pairwise()[:, 0] >= cut).astype(np.int64))
