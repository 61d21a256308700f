"""The Inspections that a config asks for, and what they cannot work with."""

from harness.data.dataset import Dataset
from harness.errors import InputError
from harness.evaluation.inspection import Inspection
from harness.evaluation.inspections.importance import Importances, stand_in_metric
from harness.evaluation.inspections.kept_columns import KeptColumns
from harness.evaluation.inspections.kernel_shares import KernelShares
from harness.evaluation.inspections.learning_curve import LearningCurve
from harness.evaluation.inspections.probabilities import Probabilities
from harness.evaluation.splits import Splits
from harness.kernels.learnt.kernel import Learnt
from harness.learners.kernel_learner import kernels_of
from harness.planning.config import Config
from harness.tuning.spec import Spec

_MOST_COLUMNS = 20_000
_MOST_VALUES = 50_000_000  # of a fold's test rows, once they are dense


def inspections_for(
    config: Config, dataset: Dataset, splits: Splits, spec: Spec
) -> tuple[Inspection, ...]:
    found: list[Inspection] = []
    if config.probabilities or spec.criterion.needs_calibration:
        found.append(Probabilities())
    if spec.learner.settings.get("reduce") in ("anova", "rfe"):
        found.append(KeptColumns())
    if any(isinstance(kernel, Learnt) for kernel in kernels_of(spec.learner)):
        found.append(KernelShares())
    if config.importance:
        if obstacle := _obstacle_to_importance(dataset, splits, spec):
            raise InputError(f"importance=true cannot work on '{dataset.name}': {obstacle}")
        truths = [dataset.y[split.test] for split in splits.outer]
        found.append(Importances(stand_in_metric(spec, truths)))
    if config.learning_curve:
        found.append(LearningCurve(splits.info.inner))
    return tuple(found)


def _obstacle_to_importance(dataset: Dataset, splits: Splits, spec: Spec) -> str | None:
    sizes, width = [len(split.test) for split in splits.outer], len(dataset.columns)
    if dataset.kind != "vectors" or "kernel.matrix" in spec.learner.settings:
        return "it shuffles columns, and strings, graphs and precomputed kernels have none."
    if min(sizes) < 2:
        return "a single test row cannot be shuffled. Use folds, such as cv.outer=10."
    if width > _MOST_COLUMNS or width * max(sizes) > _MOST_VALUES:
        return f"the limits are {_MOST_COLUMNS:,} columns, and {_MOST_VALUES:,} values in a fold."
    truths = [dataset.y[split.test] for split in splits.outer]
    if spec.metric.class_wise and spec.task.must_pool(truths):
        return f"some test folds lack a class. Use fewer folds, or no metric={spec.metric.name}."
    return None
