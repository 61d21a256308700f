"""`TunedSVC`: a Cell's tuning as a scikit-learn classifier."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer
from sklearn.utils import assert_all_finite, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from harness.api.search_results import cv_results
from harness.api.svc_arguments import as_dataset, as_folds, as_tuning
from harness.arrays import Features, Floats
from harness.errors import InputError
from harness.evaluation.selection import NoCandidate
from harness.kernels.kernel import resolve
from harness.learners.machines import SvmModel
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
        scoring: "accuracy", "balanced_accuracy", "f1_macro", "matthews_corrcoef" or "roc_auc".
        cv: The number of shuffled stratified folds, a splitter, or (train, test) pairs.
        n_jobs: Threads, each on one fold. -1 is all cores.
        random_state: Seeds the folds.

    Attributes:
        best_params_, best_score_, best_index_, cv_results_, n_splits_: As in `GridSearchCV`.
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

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Tunes, then fits on all rows. Rows that share a group stay on one side of each fold."""
        X, labels = validate_data(self, X, y, **_INPUT)
        check_classification_targets(labels)
        check_consistent_length(labels, groups)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError("y has only one class, and classification needs at least two.")
        dataset = as_dataset(_without_gaps_if_sparse(X), codes, groups)
        tuning = as_tuning(self.get_params(), dataset)
        tuning.learner.require_suitable(dataset, len(dataset), tuning.memory)
        folds = as_folds(self.cv, dataset, labels, groups, tuning.seed)
        announce_compiling([tuning])
        with closing(ThreadPool(effective_n_jobs(self.n_jobs))) as pool:
            try:
                tuned = tune(tuning, dataset, folds, pool)
            except NoCandidate as error:
                raise ValueError(str(error)) from None

        candidates = [resolve(params, X) for params in tuning.learner.candidates]
        self.cv_results_ = cv_results(candidates, tuned.table, tuning.metric)
        self.best_index_, self.n_splits_ = tuned.chosen, len(folds)
        self.best_params_ = candidates[tuned.chosen]
        self.best_score_ = float(self.cv_results_["mean_test_score"][tuned.chosen])
        self.classes_, self._tuning = classes, tuning
        self._pipeline, self._fitted_sparse = tuned.pipeline, sparse.issparse(X)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        rows = self._rows(X)
        return np.asarray(self.classes_[self._pipeline.decide(rows).predicted])

    def decision_function(self, X: Any) -> Floats:
        """(rows,) for two classes, positive for the second. Else (rows, classes), as `SVC`'s."""
        rows = self._rows(X)
        model = self._pipeline.model
        if len(self.classes_) > 2 and isinstance(model, SvmModel) and model.strategy == "ovo":
            return _votes_and_margins(model, self._pipeline.preprocessor.transform(rows))
        scores = self._pipeline.decide(rows).scores
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """By `scoring`, as `GridSearchCV` does."""
        check_is_fitted(self)
        metric = self._tuning.metric
        if metric.needs == "predicted" or len(self.classes_) == 2:
            return float(get_scorer(self.scoring)(self, X, y, sample_weight=sample_weight))
        # scikit-learn ranks more than two classes only by probabilities.
        if sample_weight is not None:
            raise InputError(f"With more than two classes, {self.scoring} takes no sample_weight.")
        truth, said = pd.Index(self.classes_).get_indexer(y), self._pipeline.decide(self._rows(X))
        if len(truth) != len(said.predicted) or truth.min() < 0:
            raise InputError("y must have a label for each row of X, of the classes seen in fit.")
        return metric.value(Prediction.of(self._tuning.task, truth, said, metric.needs))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_pipeline")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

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
