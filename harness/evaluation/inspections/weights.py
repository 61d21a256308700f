"""The weights of an outer fold's model, if that is linear."""

import numpy as np

from harness.arrays import Floats
from harness.evaluation.inspection import FittedFold
from harness.kernels.vectors import Linear
from harness.learners.baseline import BaselineModel
from harness.learners.learner import Model
from harness.learners.pls import PlsModel
from harness.learners.svm.machines import SvmModel
from harness.learners.svm.multiclass import STRATEGIES, strategy_named
from harness.scoring.targets import TargetScale

_MOST = 200  # for each class; half of them are the most negative


def largest_weights(fitted: FittedFold) -> dict[str, dict[str, float]]:
    """See `Importance.weights`. They are per preprocessed feature."""
    pipeline, dataset = fitted.pipeline, fitted.dataset
    weights, names = (
        _of_classes(pipeline.model),
        pipeline.preprocessor.feature_names(dataset.columns),
    )
    if weights is None or len(weights) != len(names):
        return {}
    if isinstance(pipeline.class_map, TargetScale):
        return {dataset.target: _largest(weights[:, 0] * pipeline.class_map.slope, names)}
    return {
        dataset.classes[code]: _largest(own, names)
        for code, own in zip(pipeline.class_map.present.tolist(), weights.T, strict=True)
        if len(dataset.classes) > 2 or code == fitted.tuner.spec.task.positive
    }


def _largest(weights: Floats, names: list[str]) -> dict[str, float]:
    order = np.argsort(-weights, kind="stable").tolist()
    kept = order if len(order) <= _MOST else [*order[: _MOST // 2], *order[-_MOST // 2 :]]
    return {names[k]: float(weights[k]) for k in kept}


def _of_classes(model: Model) -> Floats | None:
    """(features, classes): what each feature adds to a class's score."""
    if isinstance(model, SvmModel) and type(model.kernel) is Linear:
        weights = np.asarray(model.mapped_weights())
        strategy = STRATEGIES["ovo_sum" if strategy_named(model.strategy).one_vs_one else "ova"]
        return strategy.combine(weights, model.n_classes)[1]
    if isinstance(model, PlsModel):
        return model.weights
    if isinstance(model, BaselineModel) and hasattr(model.estimator, "coef_"):
        if not hasattr(model.estimator, "classes_"):
            return np.reshape(model.estimator.coef_, (-1, 1))
        weights, n_classes = np.asarray(model.estimator.coef_).T, len(model.estimator.classes_)
        if n_classes == 2:
            return np.hstack([-weights, weights])
        is_by_class = weights.shape[1] == n_classes and not hasattr(model.estimator, "support_")
        return weights if is_by_class else None  # SVC's are by pair
    return None
