"""What a stored Cell says of the config keys that made it."""

from typing import Any

from harness.results.record import CellInfo
from harness.scoring.metrics import METRICS
from harness.scoring.task import rarer_class

THRESHOLD_KEYS = ("threshold", "min_sensitivity", "min_specificity")
USUAL_DESIGN = {"metric": "error", "cv.outer": 5, "cv.inner": 5, "cv.repeats": 1, "seed": 0}


def design(cell: CellInfo) -> dict[str, Any]:
    """How a Cell is assessed, by config key."""
    splits, task = cell.splits, cell.task
    values = (cell.metric, splits.outer, splits.inner, splits.repeats, splits.seed)
    keys = dict(zip(USUAL_DESIGN, values, strict=True))
    if splits.design == "one_out":
        keys["cv.outer"] = "loo"
    if splits.design == "held_out":
        keys |= {"cv.outer": USUAL_DESIGN["cv.outer"], "cv.test_share": splits.test_share}
    if splits.gap:
        keys["cv.gap"] = splits.gap
    if splits.tune_rows:
        keys["tune_rows"] = splits.tune_rows
    if task.miss_cost != 1:
        keys["miss_cost"] = task.miss_cost
    data, has_positive = cell.dataset, task.name == "classification" and task.n_classes == 2
    if has_positive and task.positive != rarer_class(data.class_counts, data.class_totals):
        keys["dataset.positive"] = data.classes[task.positive]
    return keys


def assessment(cell: CellInfo) -> tuple[object, ...]:
    """Cells on the same data can be compared if they share this."""
    return cell.method, cell.splits.hash, cell.metric, cell.task


def dataset_options(cell: CellInfo) -> dict[str, Any]:
    """The config keys that chose a Cell's rows and columns."""
    return {
        f"dataset.{key}": value
        for key, value in cell.config.get("dataset", {}).items()
        if value is not None
        and key not in ("_target_", "name", "credit", "loader", "server", "timeout", "positive")
    }


def is_detecting(cell: CellInfo) -> bool:
    """Whether the user has shown, by some key, that one of two classes is the one to find."""
    keys = (*THRESHOLD_KEYS, "class_weight")
    named = cell.config.get("dataset", {}).get("positive") is not None
    asked = named or cell.task.miss_cost != 1 or any(cell.settings.get(key) for key in keys)
    return len(cell.dataset.classes) == 2 and (asked or METRICS[cell.metric].two_class)
