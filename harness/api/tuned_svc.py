"""`TunedSVC`: a Cell's tuning as a scikit-learn classifier."""

import copy
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import get_scorer
from sklearn.utils import assert_all_finite, check_consistent_length
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from harness.api.search_results import cv_results
from harness.api.svc_arguments import as_dataset, as_folds, as_row_weights, as_tuning, with_weight
from harness.arrays import Features, Floats
from harness.errors import InputError
from harness.evaluation.selection import NoCandidate
from harness.evaluation.splits import all_rows
from harness.kernels.kernel import resolve
from harness.kernels.vectors import Linear
from harness.learners.machines import SvmModel
from harness.learners.multiclass import STRATEGIES
from harness.running.final_fit import tune
from harness.running.pools.pool import ThreadPool
from harness.running.progress import announce_compiling
from harness.scoring.prediction import Prediction

_INPUT = {
    "accept_sparse": "csr",
    "accept_large_sparse": False,
    "dtype": np.float64,
    "ensure_all_finite": "allow-nan",
}


class TunedSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid)` by the path search.

    Args:
        kernel: A kernel on vectors, a list of them to tune over, or "auto".
        C, gamma, degree, coef0: A list is tuned and a number is fixed. None takes the kernel's
            default grid.
        multiclass: "ovo", "ovo_sum", "ova" or "ova_prob".
        scale: "standard", "minmax" or "none". It is fitted inside each fold.
        balanced: Weighs classes inversely to their size, as `class_weight="balanced"` does.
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
        scale: str = "standard",
        balanced: bool = False,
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
        self.balanced = balanced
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
        if others := params.keys() - {"sample_weight"}:
            raise TypeError(f"fit() got an unexpected keyword argument '{others.pop()}'")
        X, labels = validate_data(self, X, y, **_INPUT)
        check_classification_targets(labels)
        check_consistent_length(labels, groups)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError("y has only one class, and classification needs at least two.")
        weights = as_row_weights(params.get("sample_weight"), len(labels))
        dataset = as_dataset(_without_gaps_if_sparse(X), codes, groups, weights)
        tuning = as_tuning(self.get_params(), dataset, classes)
        tuning.learner.require_suitable(dataset, len(dataset), tuning.memory)
        folds = as_folds(self.cv, dataset, labels, groups, tuning.seed)
        if weights is not None and not weights.all():
            dataset, folds = with_weight(dataset, folds)
        announce_compiling([tuning])
        with closing(ThreadPool(effective_n_jobs(self.n_jobs))) as pool:
            try:
                tuned = tune(tuning, dataset, folds, pool)
            except NoCandidate as error:
                raise ValueError(str(error)) from None
            best, self._calibration = tuning.learner.candidates[tuned.chosen], None
            if self.probability:
                calibrating = pool.submit(tuning.calibrate, dataset, all_rows(dataset), best)
                self._calibration = calibrating.result()

        candidates = [resolve(params, X) for params in tuning.learner.candidates]
        self.cv_results_ = cv_results(candidates, tuned.table, tuning.metric)
        self.best_index_, self.n_splits_ = tuned.chosen, len(folds)
        self.best_params_ = candidates[tuned.chosen]
        self.best_score_ = float(self.cv_results_["mean_test_score"][tuned.chosen])
        self.classes_, self._tuning = classes, tuning
        self._pipeline, self._fitted_sparse = tuned.pipeline, sparse.issparse(X)
        support = self._svm.support[np.argsort(dataset.y[self._svm.support], kind="stable")]
        self.support_ = dataset.rows[support]  # class by class, as in SVC
        self.n_support_ = np.bincount(dataset.y[support], minlength=len(classes))
        return self

    @property
    def best_estimator_(self) -> Self:
        check_is_fitted(self)
        best = copy.copy(self)
        best.set_params(**self.best_params_)
        return best

    @property
    def coef_(self) -> Floats:
        """(binary problems, columns). Only the linear kernel has it."""
        check_is_fitted(self)
        if type(self._svm.kernel) is not Linear:
            raise AttributeError("coef_ is only available when using a linear kernel")
        return np.asarray(self._sign * np.asarray(self._svm.mapped_weights()).T)

    @property
    def intercept_(self) -> Floats:
        check_is_fitted(self)
        return np.array([self._sign * machine.b for machine in self._svm.machines])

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
        metric = self._tuning.metric
        if not metric.two_class and (metric.needs == "predicted" or len(self.classes_) == 2):
            return float(get_scorer(self.scoring)(self, X, y, sample_weight=sample_weight))
        # scikit-learn ranks more classes only by probabilities, and wants a positive label of 1.
        truth, said = pd.Index(self.classes_).get_indexer(y), self._pipeline.decide(self._rows(X))
        if len(truth) != len(said.predicted) or truth.min() < 0:
            raise InputError("y must have a label for each row of X, of the classes seen in fit.")
        prediction = Prediction.of(self._tuning.task, truth, said, metric.needs)
        prediction.row_weights = as_row_weights(sample_weight, len(truth))
        return metric.value(prediction)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_pipeline")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    @property
    def _svm(self) -> SvmModel:
        assert isinstance(self._pipeline.model, SvmModel)
        return self._pipeline.model

    @property
    def _sign(self) -> float:
        """With more than two classes, scikit-learn signs a duel for its first class."""
        return -1.0 if len(self.classes_) > 2 and STRATEGIES[self._svm.strategy].one_vs_one else 1.0

    def _rows(self, X: Any) -> Features:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, **_INPUT)
        if self._fitted_sparse:
            return _without_gaps_if_sparse(sparse.csr_matrix(rows))
        return rows.toarray() if sparse.issparse(rows) else rows


def _without_gaps_if_sparse(X: Features) -> Features:
    """Only dense rows are imputed."""
    if sparse.issparse(X):
        assert_all_finite(X, input_name="X")
        return sparse.csr_matrix(X)
    return X


def _votes_and_margins(model: SvmModel, X: Features) -> Floats:
    """Duels won, plus the summed margins squeezed below a third so that they only break ties."""
    values = model.values(X)
    negative, positive = np.eye(model.n_classes)[np.stack(np.triu_indices(model.n_classes, 1))]
    votes = (values >= 0) @ positive + (values < 0) @ negative
    margins = values @ (positive - negative)
    return np.asarray(votes + margins / (3 * (abs(margins) + 1)))
