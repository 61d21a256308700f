"""What `TunedSVC` and `TunedSVR` share."""

import copy
from contextlib import closing
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from harness.api.search_results import cv_results
from harness.api.svc_arguments import as_dataset, as_folds, as_row_weights, as_tuner, with_weight
from harness.arrays import Features, Floats
from harness.data.dataset import Dataset, strata
from harness.kernels.kernel import resolve
from harness.kernels.vectors import Linear
from harness.learners.svm.machines import SvmModel
from harness.running.final_fit import tune
from harness.running.pools.pool import ThreadPool
from harness.running.progress import announce_compiling
from harness.tuning.selection import NoCandidate

INPUT = {
    "accept_sparse": "csr",
    "accept_large_sparse": False,
    "dtype": np.float64,
    "ensure_all_finite": "allow-nan",
}


class TunedSvm(BaseEstimator):  # type: ignore[misc]
    @property
    def best_estimator_(self) -> Self:
        check_is_fitted(self)
        best = copy.copy(self)
        best.set_params(**self.best_params_)
        return best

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

    def _tune(
        self,
        X: Features,
        y: NDArray[Any],
        labels: NDArray[Any],
        groups: Any,
        params: dict[str, Any],
        keys: dict[str, Any],
    ) -> Dataset:
        """`y` is as a Dataset holds it, and `labels` as it was given. `keys` are config keys."""
        if others := params.keys() - {"sample_weight"}:
            raise TypeError(f"fit() got an unexpected keyword argument '{others.pop()}'")
        check_consistent_length(labels, groups)
        weights = as_row_weights(params.get("sample_weight"), len(labels))
        dataset = as_dataset(_without_gaps_if_sparse(X), y, groups, weights)
        tuner = as_tuner(self.get_params(), keys, dataset)
        tuner.learner.require_suitable(dataset, len(dataset), tuner.memory)
        folds = as_folds(self.cv, dataset, labels, groups, tuner.spec.seed)
        if weights is not None and not weights.all():
            dataset, folds = with_weight(dataset, folds)
        announce_compiling([tuner])
        with closing(ThreadPool(effective_n_jobs(self.n_jobs))) as pool:
            try:
                tuned = tune(tuner, dataset, folds, pool)
            except NoCandidate as error:
                raise ValueError(str(error)) from None

        candidates = [resolve(params, X) for params in tuned.table.candidates]
        self.cv_results_ = cv_results(candidates, tuned.table, tuner.spec.metric)
        self.best_index_, self.n_splits_ = tuned.winner.chosen, len(folds)
        self.best_params_ = candidates[self.best_index_]
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_])
        self._tuner, self._pipeline, self._winner = tuner, tuned.pipeline, tuned.winner.params
        self._fitted_sparse = sparse.issparse(X)
        order = np.argsort(strata(dataset.y)[self._svm.support], kind="stable")
        self.support_ = dataset.rows[self._svm.support[order]]  # class by class, as in SVC
        return dataset

    def _weights(self) -> Floats:
        """(binary problems, columns). Only the linear kernel has them."""
        check_is_fitted(self)
        if type(self._svm.kernel) is not Linear:
            raise AttributeError("coef_ is only available when using a linear kernel")
        return np.asarray(self._svm.mapped_weights()).T

    def _offsets(self) -> Floats:
        check_is_fitted(self)
        return np.array([machine.b for machine in self._svm.machines])

    def _rows(self, X: Any) -> Features:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, **INPUT)
        if self._fitted_sparse:
            return _without_gaps_if_sparse(sparse.csr_matrix(rows))
        return rows.toarray() if sparse.issparse(rows) else rows


def _without_gaps_if_sparse(X: Features) -> Features:
    """Only dense rows are imputed."""
    if sparse.issparse(X):
        assert_all_finite(X, input_name="X")
        return sparse.csr_matrix(X)
    return X
