"""Any scikit-learn classifier or regressor with a grid."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone, is_regressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from harness.arrays import Features, Ints, Params
from harness.data.dataset import Dataset
from harness.errors import FitFailed, InputError, foreign_code, unknown
from harness.grids import as_settings
from harness.learners.learner import Learner
from harness.learners.training import ClassWeight, Training
from harness.preprocessing.raw_columns import (
    RawColumns,
    estimator_text,
    holds_pipeline,
    imputes,
    learns_target,
    takes_one_text,
    takes_raw_columns,
    the_text,
)
from harness.preprocessing.step import Preprocessor
from harness.scoring.decision import Decision

_MOST_ESTIMATORS = 100_000  # of an ensemble, all of which are made before the first is fitted


def as_accepted(estimator: Any, X: Features) -> Features:
    return X.toarray() if sparse.issparse(X) and not get_tags(estimator).input_tags.sparse else X


def _weight_keyword(estimator: Any) -> str | None:
    """That under which its `fit` takes the rows' weights. A pipeline's last step gets them,
    so no step before it may learn from the target."""
    if not isinstance(estimator, Pipeline):
        return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
    name, last = estimator.steps[-1]
    if any(learns_target(step) for _, step in estimator.steps[:-1] if hasattr(step, "fit")):
        return None
    return f"{name}__{inner}" if (inner := _weight_keyword(last)) else None


def _in_current_terms(estimator: Any, params: Params) -> Params:
    """scikit-learn 1.10 replaced logistic regression's C by alpha = 1/C. The key stays C."""
    has_alpha = isinstance(estimator, LogisticRegression) and hasattr(estimator, "alpha")
    if not (has_alpha and isinstance(C := params.get("C"), int | float) and C):
        return params
    return {k: v for k, v in params.items() if k != "C"} | {"alpha": 1 / C}


def _from_decision_function(predicted: Ints, estimator: Any, X: Features) -> Decision:
    values = estimator.decision_function(X)
    return Decision(predicted, np.column_stack([-values, values]) if values.ndim == 1 else values)


@dataclass(eq=False)
class BaselineModel:
    estimator: Any
    params: Params
    converged: bool

    def decide(self, X: Features) -> Decision:
        X = as_accepted(self.estimator, X)
        with foreign_code():
            predicted = self.estimator.predict(X)
            if is_regressor(self.estimator):
                return Decision.of_numbers(np.asarray(predicted, dtype=float).ravel())
            if hasattr(self.estimator, "predict_proba"):
                shares = self.estimator.predict_proba(X)
            elif hasattr(self.estimator, "decision_function"):
                return _from_decision_function(predicted, self.estimator, X)
            else:
                shares = np.eye(len(self.estimator.classes_))[predicted]
        return Decision(predicted, shares, scores_are_probabilities=True)

    def size(self) -> dict[str, float]:
        return {}


@dataclass(frozen=True)
class Baseline(Learner):
    class_weight: ClassWeight
    estimator: Any  # unfitted
    scaled: bool = True
    capped: bool = False  # reaching `max_iter` means that it did not converge

    family = "baseline"

    def __post_init__(self) -> None:
        for key in _in_current_terms(
            self.estimator, {key: values[0] for key, values in self.grid.items()}
        ):
            if key not in self.estimator.get_params():
                raise unknown(f"parameter of {self.name}", key, self.estimator.get_params())
        fixed = {key: [value] for key, value in self.estimator.get_params().items()}
        for key, values in (fixed | self.grid).items():
            sizes = [each for each in values if isinstance(each, int | float)]
            if key.endswith("n_estimators") and max(sizes, default=0) > _MOST_ESTIMATORS:
                raise InputError(
                    f"{key}={max(sizes):.0f} is past the limit of {_MOST_ESTIMATORS:,}. Lower it."
                )

    def balanced(self) -> Self:
        has_own = self.estimator.get_params()["class_weight"] or "class_weight" in self.grid
        return self if has_own else super().balanced()

    def needs_scaling(self) -> bool:
        return self.scaled and not holds_pipeline(self.estimator)

    def needs_standard_target(self) -> bool:
        return not holds_pipeline(self.estimator)

    def moving_parameters(self) -> tuple[str, ...]:
        return tuple(self.grid)

    def grows_trees(self) -> bool:
        # Only scikit-learn's single-precision trees and their ensembles have this parameter.
        has_trees = any(key.endswith("ccp_alpha") for key in self.estimator.get_params())
        return has_trees and not holds_pipeline(self.estimator)

    def require_suitable(self, dataset: Dataset, n_train: int, memory: int) -> None:
        if dataset.row_weights is not None and not _weight_keyword(self.estimator):
            raise InputError(
                f"{self.name} cannot take the row weights of '{dataset.name}', as its fit, or a "
                "step that learns from the target, gets no sample_weight. Use "
                "another learner, or dataset.weight=none."
            )
        if takes_one_text(self.estimator) and len(the_text(dataset.columns)) != 1:
            raise InputError(f"{self.name} takes one text. Name its column in dataset.text.")
        if takes_raw_columns(self.estimator) and sparse.issparse(dataset.X):
            raise InputError(f"{self.name} picks columns by name, which sparse rows lack.")

    def takes_vectors(self) -> bool:
        return super().takes_vectors() and not takes_raw_columns(self.estimator)

    def preprocessor(self, dataset: Dataset, params: Params, seed: int) -> Preprocessor:
        if takes_raw_columns(self.estimator):
            return Preprocessor([RawColumns(dataset.columns, takes_one_text(self.estimator))])
        are_numbers = self.takes_vectors() and all(each.is_numeric for each in dataset.columns)
        has_steps = self.recipe.reduction or self.recipe.transforms
        if are_numbers and imputes(self.estimator) and not has_steps:
            return Preprocessor([])
        return super().preprocessor(dataset, params, seed)

    def model_settings(self) -> dict[str, Any]:
        settings = {"learner.estimator": estimator_text(self.estimator)}
        settings |= as_settings(self.grid, "learner.grid.")
        if "class_weight" in self.estimator.get_params():
            return settings | {"class_weight": self.class_weight}
        return settings

    def _as_given(self, key: str, value: Any) -> Any:
        """A stored fold has a list where the grid has a tuple, which some estimators insist on."""
        is_tuple = isinstance(value, list) and any(type(each) is tuple for each in self.grid[key])
        return tuple(value) if is_tuple else value

    def fit(self, training: Training, params: Params) -> BaselineModel:
        estimator = clone(self.estimator)
        known = estimator.get_params()
        unseeded = [key for key in known if key.endswith("random_state") and known[key] is None]
        estimator.set_params(**dict.fromkeys(unseeded, training.seed))
        if self.class_weight and "class_weight" in known:
            estimator.set_params(class_weight=training.class_weight(self.class_weight))
        tuned = {key: clone(self._as_given(key, params[key]), safe=False) for key in self.grid}
        estimator.set_params(**_in_current_terms(estimator, tuned))
        if isinstance(count := params.get("n_neighbors"), int) and count > len(training.y):
            raise FitFailed(f"there are fewer training rows than n_neighbors={count}")
        weights = {}
        if training.row_weights is not None:
            if not (keyword := _weight_keyword(estimator)):  # the grid has replaced a step
                raise FitFailed("its fit has no sample_weight for the row weights")
            weights[keyword] = training.row_weights
        with foreign_code():
            estimator.fit(as_accepted(estimator, training.X), training.y, **weights)
        stopped = self.capped and np.max(estimator.n_iter_) >= estimator.max_iter
        return BaselineModel(estimator, params, converged=not stopped)
