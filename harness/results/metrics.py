"""The metrics. Class-wise ones average over the classes present among the true labels.

They are plain NumPy because a search calls them once per candidate and fold, where
scikit-learn's input checks would cost more than the fit.
"""

from itertools import permutations

import numpy as np

from harness.arrays import Floats, Ints

METRICS = ("error", "balanced_error", "macro_f1", "auc")
TIE = 1e-12  # mean scores this close are equal, and the first in order wins
AUC_CAVEAT = (
    "with more than two classes, an SVM's AUC can be far below 1 where it makes no error, since "
    "its class scores are not probabilities. That favours the tree: compare by another metric."
)


def auc_misleads(metric: str, n_classes: int) -> bool:
    """Whether AUC_CAVEAT holds for an SVM."""
    return metric == "auc" and n_classes > 2


def higher_is_better(metric: str) -> bool:
    return metric in ("macro_f1", "auc")


def loss(metric: str, value: float) -> float:
    """A score on the scale where lower is better and 0 is perfect."""
    return 1 - value if higher_is_better(metric) else value


def first_best(scores: list[float], metric: str) -> int:
    """The position of the first of those that tie for the best."""
    losses = [loss(metric, score) for score in scores]
    good_enough = min(losses) + TIE
    return next(position for position, each in enumerate(losses) if each <= good_enough)


def score(metric: str, truth: Ints, predictions: Ints, class_scores: Floats) -> float:
    """`class_scores` is (rows, classes). AUC is NaN when `truth` holds a single class."""
    if metric == "error":
        return int(np.count_nonzero(predictions != truth)) / len(truth)
    if metric == "auc":
        return _hand_till_auc(truth, class_scores)
    actual, predicted, hits = (
        np.bincount(labels, minlength=class_scores.shape[1])
        for labels in (truth, predictions, truth[predictions == truth])
    )
    present = actual > 0
    if metric == "balanced_error":
        return float(1 - np.mean(hits[present] / actual[present]))
    return float(np.mean(2 * hits[present] / (actual + predicted)[present]))


def _hand_till_auc(truth: Ints, class_scores: Floats) -> float:
    """The mean over ordered class pairs of how often a's score ranks a row of a above one of b."""
    ranked = {c: np.sort(class_scores[truth == c], axis=0) for c in np.unique(truth)}
    areas = []
    for a, b in permutations(ranked, 2):
        own, other = ranked[a][:, a], ranked[b][:, a]
        below = np.searchsorted(other, own, "left") + np.searchsorted(other, own, "right")
        areas.append(below.sum() / (2 * len(own) * len(other)))
    return float(np.mean(areas)) if areas else np.nan
