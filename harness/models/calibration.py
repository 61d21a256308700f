"""Probabilities from class scores, by a logistic regression on held-out scores.

For two classes that is Platt's sigmoid. For more it is multinomial, since a sigmoid per class
reads one-vs-one's summed scores badly.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from harness.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Calibration:
    weights: Floats  # (classes, classes)
    offsets: Floats

    def probabilities(self, scores: Floats) -> Floats:
        return np.asarray(softmax(scores @ self.weights + self.offsets, axis=1))


def fit_calibration(scores: Floats, truth: Ints) -> Calibration:
    """`scores` is (rows, classes), and every class occurs in `truth`."""
    # Standardised, so that one ridge suits scores of any size.
    scaler = StandardScaler().fit(scores)
    fitted = LogisticRegression(max_iter=2000).fit(scaler.transform(scores), truth)
    weights = (fitted.coef_ / scaler.scale_).T
    offsets = fitted.intercept_ - scaler.mean_ @ weights
    if len(offsets) == 1:  # the log-odds of the second class
        weights, offsets = np.hstack([0 * weights, weights]), np.array([0, *offsets])
    return Calibration(weights, offsets)
