"""Partial least squares, the usual model in chemometrics. For classes it is PLS-DA."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cross_decomposition import PLSRegression

from harness.arrays import Features, Floats, Params
from harness.data.dataset import Dataset
from harness.errors import InputError, foreign_code
from harness.grids import as_settings
from harness.learners.indicators import decision_of, offsets_for, targets_of
from harness.learners.learner import Learner
from harness.learners.training import Training
from harness.scoring.decision import Decision


@dataclass(eq=False)
class PlsModel:
    weights: Floats  # (features, classes), or (features, 1) for a number
    offsets: Floats
    params: Params
    converged: bool = True

    def decide(self, X: Features) -> Decision:
        return decision_of(np.asarray(X @ self.weights + self.offsets))

    def size(self) -> dict[str, float]:
        return {}


@dataclass(frozen=True)
class Pls(Learner):
    family = "baseline"
    parameters = ("components",)

    def model_settings(self) -> dict[str, Any]:
        return as_settings(self.grid, "learner.grid.")

    def moving_parameters(self) -> tuple[str, ...]:
        return self.parameters

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:
        if dataset.is_sparse:
            raise InputError(
                f"{self.name} centres every column, which the words or sparse rows of "
                f"'{dataset.name}' do not allow. Use logistic or ridge."
            )

    def fit(self, training: Training, params: Params) -> PlsModel:
        X = training.X.toarray() if sparse.issparse(training.X) else training.X
        Y = targets_of(training)
        centre, mean = (np.average(each, axis=0, weights=training.row_weights) for each in (X, Y))
        weights = np.zeros((X.shape[1], Y.shape[1]))
        # Components past the rank would be fitted to rounding errors.
        if count := min(params["components"], np.linalg.matrix_rank(X - centre), len(X) - 1):
            if training.row_weights is not None:
                # PLSRegression takes no weights, but only reads products of centred columns.
                # Beside their mirror images, scaled rows stay centred.
                roots = np.sqrt(training.row_weights)[:, None]
                X, Y = (np.vstack([roots * each, -roots * each]) for each in (X - centre, Y - mean))
            with foreign_code(), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "y residual is constant")  # fewer were enough
                weights = PLSRegression(int(count), scale=False).fit(X, Y).coef_.T
        return PlsModel(weights, offsets_for(mean) - centre @ weights, params)
