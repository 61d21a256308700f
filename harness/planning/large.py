"""What `tune_rows`, `region_rows` and `large=true` come to on one Dataset.

The rule reads only the data's size and the Learner, never the machine, so a run is reproducible.
"""

import numpy as np
from msgspec import structs
from scipy import sparse

from harness.data.dataset import Dataset
from harness.errors import Mismatch
from harness.evaluation.splits import CrossValidation, Splits
from harness.learners.learner import Learner
from harness.learners.svm.base import Svm
from harness.learners.svm.nu_svm import NuSvm
from harness.learners.svm.regions import LARGEST_REGION, WITH_BORDER
from harness.planning.config import Config
from harness.planning.specs import CheckedJob
from harness.tuning.sampled.tuner import SampledTuner
from harness.tuning.tuner import Tuner

# In variables of the dual: one for a row of a class, and two for a row of a numeric target.
_LARGE = 10_000
_LARGEST_EXACT = 20_000  # of one binary problem
_REGION = 8_000
_SMALL_REGION, _VERY_LARGE = 4_000, 250_000  # past this, time counts for more than the last gain

_TEST_SHARE = 0.2
_TUNE_ROWS_PER_CLASS = 1_000
_LEAST_TUNE_ROWS, _MOST_TUNE_ROWS = 2_000, 4_000
_RARE_ROWS = 100  # of two classes, the sample should hold so many of each
_MOST_ROWS_FOR_RARE = 8_000
_MOST_SPARSE_COLUMNS = 1_000


def is_large(dataset: Dataset) -> bool:
    return len(dataset) * _variables_per_row(dataset) > _LARGE


def cross_validation(checked: CheckedJob, dataset: Dataset) -> CrossValidation:
    """One held-out split, unless the user or the data names the outer folds."""
    config, cv = checked.config, checked.config.cv
    is_named = cv.test_share or cv.outer_splitter or checked.job.is_given("cv.outer")
    has_lone_row = not dataset.is_regression and np.bincount(dataset.y).min() < 2
    if config.large and is_large(dataset) and not (is_named or dataset.splits or has_lone_row):
        return structs.replace(cv, test_share=_TEST_SHARE)
    return cv


def tune_rows(config: Config, dataset: Dataset) -> int | None:
    if config.tune_rows is None and config.large and is_large(dataset):
        wanted = _TUNE_ROWS_PER_CLASS * len(dataset.classes)
        rows = min(max(wanted, _LEAST_TUNE_ROWS), _MOST_TUNE_ROWS)
        if len(dataset.classes) == 2:
            needed = _RARE_ROWS * len(dataset) // int(np.bincount(dataset.y).min())
            rows = max(rows, min(round(needed, -3), _MOST_ROWS_FOR_RARE))
        return rows
    return config.tune_rows if isinstance(config.tune_rows, int) else None


def tuner_for(exact: Tuner, config: Config, dataset: Dataset, splits: Splits) -> Tuner:
    """A size that every training fold is within changes nothing, not even the Cell's id."""
    learner, n_train = exact.learner, max(len(split.train) for split in splits.outer)
    region_rows = _region_rows(learner, config, dataset) if isinstance(learner, Svm) else None
    if region_rows and region_rows >= n_train:
        region_rows = None
    in_one_fit = (
        min(n_train, WITH_BORDER * LARGEST_REGION * region_rows) if region_rows else n_train
    )
    learner.require_suitable(dataset, in_one_fit, exact.memory)
    if not (splits.tune_rows or region_rows):
        return exact
    return SampledTuner(exact.spec, exact.search, exact.memory, splits.tune_rows, region_rows)


def require_regions_possible(learner: Learner, config: Config) -> None:
    if isinstance(config.region_rows, int) and (obstacle := _obstacle_to_regions(learner)):
        raise Mismatch(f"region_rows cannot work with {obstacle}")


def _region_rows(learner: Svm, config: Config, dataset: Dataset) -> int | None:
    if config.region_rows is not None or not config.large:
        return config.region_rows if isinstance(config.region_rows, int) else None
    # The primal is quick on any number of rows, and k-means finds no useful regions among words.
    has_words = learner.recipe.ngrams or (
        sparse.issparse(dataset.X) and len(dataset.columns) > _MOST_SPARSE_COLUMNS
    )
    if _obstacle_to_regions(learner) or learner.solver == "primal" or has_words:
        return None
    rows, per_row = len(dataset), _variables_per_row(dataset)
    if not dataset.is_regression:
        rows = learner.strategy.largest_problem(np.bincount(dataset.y))
    region = _REGION if rows * per_row <= _VERY_LARGE else _SMALL_REGION
    return region // per_row if rows * per_row > _LARGEST_EXACT else None


def _obstacle_to_regions(learner: Learner) -> str | None:
    if isinstance(learner, NuSvm):
        return (
            "learner=nu_svm: in a region that one class dominates, hardly any ν is feasible. "
            "Use learner=c_svm."
        )
    if isinstance(learner, Svm) and not learner.takes_vectors():
        return f"kernel={learner.kernel}: regions need rows of numbers."
    return None


def _variables_per_row(dataset: Dataset) -> int:
    return 2 if dataset.is_regression else 1
