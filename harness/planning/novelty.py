"""What `task=novelty` makes of the keys: its normal rows, its learners, and what it refuses."""

from typing import Any

from harness.data.dataset import Dataset
from harness.data.novelty import as_novelty
from harness.data.tables.table import some_of
from harness.errors import InputError, Mismatch
from harness.kernels.vectors import Mapped, Poly, Sigmoid
from harness.learners.learner import Learner
from harness.learners.svm.one_class import OneClassSvm
from harness.planning.config import Config
from harness.planning.jobs import Job
from harness.planning.tasks import Goal, class_code
from harness.scoring.metrics import METRICS
from harness.scoring.task import Novelty
from harness.scoring.threshold import Threshold
from harness.tuning.space import Space

_SPECIFICITY = 0.95
_COUNTERPARTS = {
    "c_svm": "one_class_svm",
    "nu_svm": "one_class_svm",
    "tree": "isolation_forest",
    "forest": "isolation_forest",
}
_NEIGHBOURS = 5
_NO_LABELS = "only normal rows are learnt from"


def with_normal_rows(dataset: Dataset, normal: Any) -> Dataset:
    """`normal` is the value of `dataset.normal`. A lone class needs none."""
    if normal is not None and not dataset.target:
        raise InputError(f"dataset.normal={normal} needs its column. Name it with dataset.target.")
    if normal is None and len(dataset.classes) > 1:
        is_table = dataset.source not in ("bundled", "simulated")
        raise InputError(
            f"Which rows of '{dataset.name}' are normal? Set dataset.normal to one of "
            f"{some_of(dataset.classes)}, from '{dataset.target}'."
            + (" If that is no label, set dataset.target=none." if is_table else "")
        )
    code = 0 if normal is None else class_code(normal, dataset.classes, "dataset.normal")
    return as_novelty(dataset, code)


def novelty_goal(dataset: Dataset, config: Config) -> Goal:
    _refuse_keys(config)
    task, has_novel = Novelty(2), bool(dataset.y.any())
    choices = ["auc", "sensitivity"] if has_novel else [task.default_metric]
    if (name := config.metric or choices[0]) not in choices:
        raise Mismatch(
            f"metric={name} is not for novelty in '{dataset.name}'. Use {' or '.join(choices)}."
        )
    for key in ("permutations", "learning_curve"):
        if getattr(config, key) and not has_novel:
            raise Mismatch(f"{key} needs novel rows to test on, and '{dataset.name}' has none.")
    threshold = Threshold(min_specificity=config.min_specificity or _SPECIFICITY)
    return Goal(task, METRICS[name], threshold, threshold, implies_weights=False, notes=())


def _refuse_keys(config: Config) -> None:
    by_reason: dict[str, dict[str, Any]] = {
        _NO_LABELS: {
            "class_weight": config.class_weight not in (None, "none"),
            "encoding=target": config.encoding in ("target", ["target"]),
            "probabilities": config.probabilities,
            f"reduce={config.reduce.name}": config.reduce.name in ("anova", "rfe"),
        },
        "min_specificity sets the cut": {
            "threshold": config.threshold not in (None, "tuned"),
            "min_sensitivity": config.min_sensitivity,
            "miss_cost": config.miss_cost != 1,
        },
        "it detects all rows but those of dataset.normal": {
            "dataset.positive": config.dataset["positive"] is not None
        },
        "its intervals need folds that share no test row": {"importance": config.importance},
        "it has no search to shorten. dataset.max_rows takes a sample": {
            "large": config.large,
            "tune_rows": isinstance(config.tune_rows, int),
            "region_rows": isinstance(config.region_rows, int),
        },
    }
    for reason, asked in by_reason.items():
        if key := next((key for key, is_set in asked.items() if is_set), None):
            raise Mismatch(f"{key} cannot work with task=novelty: {reason}.")


def novelty_sections(
    sections: list[dict[str, Any]], job: Job, dataset: Dataset
) -> list[dict[str, Any]]:
    """The learner's and the baselines', each as its counterpart for novelty."""
    if not dataset.y.any():  # all have the same rate of false alarms, so none can be beaten
        sections = sections[:1]
    others = [_COUNTERPARTS.get(section.get("name", "")) for section in sections]
    pairs = zip(sections, others, strict=True)
    return [job.section("learner", other) if other else section for section, other in pairs]


def as_detector(section: dict[str, Any], job: Job) -> dict[str, Any]:
    """knn stands for the mean distance to the nearest normal rows."""
    if section.get("name") != "knn":
        return section
    is_default = section["grid"] == job.section("learner", "knn")["grid"]
    grid = {"n_neighbors": _NEIGHBOURS} if is_default else section["grid"]
    return section | {"estimator": "sklearn.neighbors.NearestNeighbors", "grid": grid}


def require_untuned(learner: Learner) -> None:
    """And a kernel under which a far row is unlike all others."""
    if isinstance(learner, OneClassSvm):
        kernel = learner.kernels[0]
        needs_labels = learner.kernel in ("auto", "learnt")
        grows = isinstance(kernel, Mapped | Poly | Sigmoid) and kernel.takes == "vectors"
        if needs_labels or grows:
            reason = _NO_LABELS if needs_labels else "it would take far rows for the most normal"
            raise Mismatch(
                f"kernel={learner.kernel} cannot work with task=novelty: {reason}. Use "
                "kernel=rbf, laplace or laplace_l1."
            )
    lists = (key for key, values in learner.preprocessing_grid().items() if len(values) > 1)
    axes = (axis.name for axes in Space.of(learner).grids for axis in axes if len(axis.tried) > 1)
    if name := next(iter([*lists, *axes]), None):
        key = next((key for key in learner.settings if key.endswith(f".{name}")), name)
        raise Mismatch(
            f"{key} cannot be tuned with task=novelty: {_NO_LABELS}. Give it one value, or sweep "
            "it with -m."
        )
