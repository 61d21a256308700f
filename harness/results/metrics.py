"""The metrics, computed for many candidates at once.

`truth` is (rows,). `predictions` is (candidates, rows) and `class_scores` is
(candidates, rows, classes). Class-wise metrics average over the classes present in `truth`.
"""

from itertools import permutations

import numpy as np

from harness.arrays import Floats, Ints

METRICS = ("error", "balanced_error", "macro_f1", "auc")
TIE = 1e-12  # mean scores this close are equal, and the first in order wins


def higher_is_better(metric: str) -> bool:
    return metric in ("macro_f1", "auc")


def loss(metric: str, value: float) -> float:
    """A score on the scale where lower is better and 0 is perfect."""
    return 1 - value if higher_is_better(metric) else value


def score(metric: str, truth: Ints, predictions: Ints, class_scores: Floats) -> Floats:
    """One value per candidate. AUC is NaN when `truth` holds a single class."""
    if metric == "error":
        return np.asarray((predictions != truth).mean(axis=1))
    if metric == "auc":
        return np.array([_hand_till_auc(truth, scores) for scores in class_scores])
    present, actual = np.unique(truth, return_counts=True)
    hits = np.stack([(predictions[:, truth == c] == c).sum(axis=1) for c in present], axis=1)
    if metric == "balanced_error":
        return np.asarray(1 - (hits / actual).mean(axis=1))
    predicted = np.stack([(predictions == c).sum(axis=1) for c in present], axis=1)
    return np.asarray((2 * hits / (actual + predicted)).mean(axis=1))


def _hand_till_auc(truth: Ints, class_scores: Floats) -> float:
    """The mean over ordered class pairs of how often a's score ranks a row of a above one of b."""
    ranked = {c: np.sort(class_scores[truth == c], axis=0) for c in np.unique(truth)}
    areas = []
    for a, b in permutations(ranked, 2):
        own, other = ranked[a][:, a], ranked[b][:, a]
        below = np.searchsorted(other, own, "left") + np.searchsorted(other, own, "right")
        areas.append(below.sum() / (2 * len(own) * len(other)))
    return float(np.mean(areas)) if areas else np.nan
