"""`TunedSVR`: a Cell's tuning as a scikit-learn regressor."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import get_scorer
from sklearn.utils.validation import check_is_fitted, validate_data

from harness.api.tuned import INPUT, TunedSvm
from harness.arrays import Floats
from harness.errors import InputError
from harness.scoring.targets import TargetScale


class TunedSVR(RegressorMixin, TunedSvm):  # type: ignore[misc]
    """`GridSearchCV` over an `SVR` on scaled columns and a standardised target, by the path search.

    Args:
        kernel: A kernel on vectors, a list of them to tune over, or "auto".
        C, epsilon, gamma, degree, coef0: A list is tuned and a number is fixed. None takes the
            default grid. C and epsilon are for the standardised target.
        scale: "standard", "minmax", "rank", "none", or a list to tune. Fitted inside each fold.
        scoring: "r2", "neg_root_mean_squared_error" or "neg_mean_absolute_error".
        cv: The number of shuffled folds, a splitter, or (train, test) pairs.
        n_jobs: Threads, each on one fold. -1 is all cores.
        random_state: Seeds the folds.

    Attributes:
        best_params_, best_score_, best_index_, best_estimator_, cv_results_, n_splits_, support_:
            As in `TunedSVC`.
        coef_, intercept_: In the target's units, on the scaled columns.
    """

    def __init__(
        self,
        kernel: str | Sequence[str] = "rbf",
        *,
        C: ArrayLike | None = None,
        epsilon: ArrayLike | None = None,
        gamma: ArrayLike | None = None,
        degree: ArrayLike | None = None,
        coef0: ArrayLike | None = None,
        scale: str | list[str] = "standard",
        scoring: str = "r2",
        cv: Any = 5,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scale = scale
        self.scoring = scoring
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None, **params: Any) -> Self:
        """Tunes, then fits on all rows. `params` may hold `sample_weight`."""
        X, values = validate_data(self, X, y, y_numeric=True, **INPUT)
        if len(values) < 2:
            raise InputError("Tuning needs more than 1 sample.")
        keys = {"epsilon": self.epsilon, "target_scale": "linear"}
        self._tune(X, values.astype(float), values, groups, params, keys)
        return self

    def predict(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self._pipeline.decide(rows).predicted

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """By `scoring`, as `GridSearchCV` does."""
        check_is_fitted(self)
        return float(get_scorer(self.scoring)(self, X, y, sample_weight=sample_weight))

    @property
    def coef_(self) -> Floats:
        return self._weights() * self._scale.deviation

    @property
    def intercept_(self) -> Floats:
        return self._offsets() * self._scale.deviation + self._scale.mean

    @property
    def _scale(self) -> TargetScale:
        assert isinstance(self._pipeline.class_map, TargetScale)
        return self._pipeline.class_map
