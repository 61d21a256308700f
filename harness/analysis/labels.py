"""Readable names for Cells."""

from typing import Any

from harness.results.record import CellInfo


def shown(value: Any) -> str:
    """A setting as a user would type it."""
    if isinstance(value, list):
        return f"[{','.join(map(shown, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{shown(each)}" for key, each in value.items()) + "}"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def learner_label(cell: CellInfo) -> str:
    """As in "c_svm rbf ovo C=0.1"."""
    axes = [cell.settings[key] for key in ("kernel", "multiclass") if key in cell.settings]
    overrides = [f"{key}={shown(value)}" for key, value in cell.overrides.items()]
    return " ".join([cell.learner, *axes, *overrides])


def cell_label(cell: CellInfo) -> str:
    metric = "" if cell.metric == "error" else f" metric={cell.metric}"
    return f"{cell.dataset.name}: {learner_label(cell)}{metric}"
