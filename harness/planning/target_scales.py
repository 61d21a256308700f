"""The key `target_scale`: whether a model learns a number, or its logarithm."""

from dataclasses import replace

from sklearn.dummy import DummyRegressor

from harness.data.dataset import Dataset
from harness.data.tables.numeric_target import skewness
from harness.errors import Mismatch
from harness.learners.baseline import Baseline
from harness.learners.learner import Learner
from harness.preprocessing.recipe import TARGET_SCALES

_SKEW_WORTH_A_LOGARITHM = 1.0


def with_target_scale(learner: Learner, given: tuple[str, ...], dataset: Dataset) -> Learner:
    """Unless some are `given`, both scales are tuned over where the logarithm may do better."""
    if "log" in given and not dataset.is_regression:
        raise Mismatch(f"target_scale=log is for a number, and '{dataset.name}' has classes.")
    if "log" in given and dataset.y.min() <= 0:
        raise Mismatch(
            f"target_scale=log needs a target above 0, and that of '{dataset.name}' goes down to "
            f"{dataset.y.min():g}."
        )
    if not (dataset.is_regression and takes_target_scale(learner)):
        return learner
    if not given and dataset.y.min() > 0 and skewness(dataset.y) > _SKEW_WORTH_A_LOGARITHM:
        given = tuple(TARGET_SCALES)
    return replace(learner, recipe=replace(learner.recipe, target_scale=given or ("linear",)))


def takes_target_scale(learner: Learner) -> bool:
    """A user's pipeline gets the target as it is, and the trivial baseline is its mean."""
    is_trivial = isinstance(learner, Baseline) and isinstance(learner.estimator, DummyRegressor)
    return learner.needs_standard_target() and not is_trivial
