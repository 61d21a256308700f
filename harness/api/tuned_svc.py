"""`TunedSVC`: a Cell's tuning as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import get_scorer
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from harness.api.svc_arguments import (
    as_class_weight,
    as_row_weights,
)
from harness.api.tuned import INPUT, TunedSvm
from harness.arrays import Features, Floats
from harness.errors import InputError
from harness.evaluation.splits import all_rows
from harness.learners.svm.machines import SvmModel
from harness.learners.svm.multiclass import STRATEGIES
from harness.scoring.prediction import Prediction


class TunedSVC(ClassifierMixin, TunedSvm):  # type: ignore[misc]
    """`GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid)` by the path search.

    Args:
        kernel: A kernel on vectors, a list of them to tune over, or "auto".
        C, gamma, degree, coef0: A list is tuned and a number is fixed. None takes the kernel's
            default grid.
        multiclass: "ovo", "ovo_sum", "ova" or "ova_prob".
        scale: "standard", "minmax", "rank", "none", or a list to tune. Fitted inside each fold.
        scoring: "accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef" or "roc_auc";
            for two classes also "f1" or "average_precision".
        cv: The number of shuffled stratified folds, a splitter, or (train, test) pairs.
        n_jobs: Threads, each on one fold. -1 is all cores.
        random_state: Seeds the folds.
        class_weight: "balanced", or a weight for each label, as in `SVC`.
        probability: Calibrates the model for `predict_proba`. That changes no prediction.

    Attributes:
        best_params_, best_score_, best_index_, cv_results_, n_splits_: As in `GridSearchCV`.
        best_estimator_: A fitted TunedSVC whose parameters are fixed at the best ones.
        support_, n_support_, coef_, intercept_: As in `SVC`, on the scaled columns.
    """

    def __init__(
        self,
        kernel: str | Sequence[str] = "rbf",
        *,
        C: ArrayLike | None = None,
        gamma: ArrayLike | None = None,
        degree: ArrayLike | None = None,
        coef0: ArrayLike | None = None,
        multiclass: str = "ovo",
        scale: str | list[str] = "standard",
        scoring: str = "accuracy",
        cv: Any = 5,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        class_weight: str | Mapping[Any, float] | None = None,
        probability: bool = False,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.multiclass = multiclass
        self.scale = scale
        self.scoring = scoring
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.class_weight = class_weight
        self.probability = probability

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None, **params: Any) -> Self:
        """Tunes, then fits on all rows. Rows that share a group stay on one side of each fold.

        As in `GridSearchCV`, `params` may hold `sample_weight`, for the fits and the scores.
        """
        X, labels = validate_data(self, X, y, **INPUT)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError("y has only one class, and classification needs at least two.")
        weights = as_class_weight(self.class_weight, classes)
        keys = {"multiclass": self.multiclass, "class_weight": weights}
        dataset = self._tune(X, codes, labels, groups, params, keys)
        self.classes_, self._calibration = classes, None
        self.n_support_ = np.bincount(codes[self.support_], minlength=len(classes))
        if self.probability:
            self._calibration = self._tuner.calibrate(dataset, all_rows(dataset), self._winner)
        return self

    @property
    def coef_(self) -> Floats:
        return self._weights() * self._sign

    @property
    def intercept_(self) -> Floats:
        return self._offsets() * self._sign

    @available_if(lambda self: bool(self.probability))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """(rows, classes), by Platt's sigmoids on out-of-fold values."""
        rows = self._rows(X)
        if self._calibration is None:
            raise NotFittedError("predict_proba needs a fit with probability=True.")
        return np.asarray(self._calibration.probabilities(self._pipeline.decide(rows)))

    def predict(self, X: Any) -> NDArray[Any]:
        rows = self._rows(X)
        return np.asarray(self.classes_[self._pipeline.decide(rows).predicted])

    def decision_function(self, X: Any) -> Floats:
        """(rows,) for two classes, positive for the second. Else (rows, classes), as `SVC`'s."""
        rows = self._rows(X)
        if len(self.classes_) > 2 and self._svm.strategy == "ovo":
            return _votes_and_margins(self._svm, self._pipeline.preprocessor.transform(rows))
        scores = self._pipeline.decide(rows).scores
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """By `scoring`, as `GridSearchCV` does."""
        check_is_fitted(self)
        metric = self._tuner.spec.metric
        if not metric.two_class and (metric.needs == "predicted" or len(self.classes_) == 2):
            return float(get_scorer(self.scoring)(self, X, y, sample_weight=sample_weight))
        # scikit-learn ranks more classes only by probabilities, and wants a positive label of 1.
        truth, decision = (
            pd.Index(self.classes_).get_indexer(y),
            self._pipeline.decide(self._rows(X)),
        )
        if len(truth) != len(decision.predicted) or truth.min() < 0:
            raise InputError("y must have a label for each row of X, of the classes seen in fit.")
        weights = as_row_weights(sample_weight, len(truth))
        prediction = Prediction.of(self._tuner.spec.task, truth, decision, metric.needs, weights)
        return metric.value(prediction)

    @property
    def _sign(self) -> float:
        """With more than two classes, scikit-learn signs a duel for its first class."""
        return -1.0 if len(self.classes_) > 2 and STRATEGIES[self._svm.strategy].one_vs_one else 1.0


def _votes_and_margins(model: SvmModel, X: Features) -> Floats:
    """Duels won, plus the summed margins squeezed below a third so that they only break ties."""
    values = model.values(X)
    negative, positive = np.eye(model.n_classes)[np.stack(np.triu_indices(model.n_classes, 1))]
    votes = (values >= 0) @ positive + (values < 0) @ negative
    margins = values @ (positive - negative)
    return np.asarray(votes + margins / (3 * (abs(margins) + 1)))
