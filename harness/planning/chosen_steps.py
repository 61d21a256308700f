"""`target_scale` and `encoding`. Unless given, they are tuned where the data makes that pay."""

from sklearn.dummy import DummyClassifier, DummyRegressor

from harness.data.dataset import Dataset
from harness.data.tables.numeric_target import skewness
from harness.errors import Mismatch
from harness.learners.baseline import Baseline
from harness.learners.learner import Learner
from harness.preprocessing.effects import has_many_levels
from harness.preprocessing.recipe import ENCODINGS, TARGET_SCALES

_SKEW_WORTH_A_LOGARITHM = 1.0
_LEVELS_WORTH_EFFECTS = 100


def target_scales(given: tuple[str, ...], learner: Learner, dataset: Dataset) -> tuple[str, ...]:
    """Empty where the key does not apply."""
    if "log" in given and not dataset.is_regression:
        raise Mismatch(f"target_scale=log is for a number, and '{dataset.name}' has none.")
    if "log" in given and dataset.y.min() <= 0:
        raise Mismatch(
            f"target_scale=log needs a target above 0, and that of '{dataset.name}' goes down to "
            f"{dataset.y.min():g}."
        )
    if not dataset.is_regression or _takes_data_as_it_is(learner):
        return ()
    is_skewed = dataset.y.min() > 0 and skewness(dataset.y) > _SKEW_WORTH_A_LOGARITHM
    return given or (TARGET_SCALES if is_skewed else ("linear",))


def encodings(given: tuple[str, ...], learner: Learner, dataset: Dataset) -> tuple[str, ...]:
    """Empty where the key does not apply."""
    counts = [len(each.categories or ()) for each in dataset.columns if has_many_levels(each)]
    if not counts or _takes_data_as_it_is(learner):
        return ()
    is_worth_it = max(counts) >= _LEVELS_WORTH_EFFECTS and not dataset.is_novelty
    return given or (ENCODINGS if is_worth_it else ("one_hot",))


def _takes_data_as_it_is(learner: Learner) -> bool:
    """A user's pipeline does, and so does the trivial baseline."""
    estimator = learner.estimator if isinstance(learner, Baseline) else None
    is_trivial = isinstance(estimator, DummyClassifier | DummyRegressor)
    return is_trivial or not learner.needs_standard_target()
