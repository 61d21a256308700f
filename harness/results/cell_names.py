"""Readable names for Cells."""

from collections.abc import Hashable, Sequence
from typing import Any

from harness.phrases import assignments, shown
from harness.results.cell_keys import THRESHOLD_KEYS, USUAL_DESIGN, design
from harness.results.record import CellInfo

_STEPS = ("transform", "scale", "target_scale", "encoding")
_OPTIONS = ("max_iter", *_STEPS, "class_weight", *THRESHOLD_KEYS)


def axes_label(cell: CellInfo, multiclass: str | None = None) -> str:
    """As in "c_svm rbf ovo". `multiclass` replaces the Cell's own strategy; "" leaves it out.

    Such a name serves across datasets, so it also lacks the regions that `large` set on this one.
    """
    strategy = cell.settings.get("multiclass") if multiclass is None else multiclass
    parts = [cell.learner, cell.settings.get("kernel"), strategy]
    if multiclass is None and "region_rows" in cell.settings.keys() - cell.overrides.keys():
        parts.append(f"region_rows={cell.settings['region_rows']}")
    return " ".join(filter(None, parts))


def own_strategy(cell: CellInfo) -> str:
    """For `axes_label`."""
    return str(cell.settings.get("multiclass", ""))


def learner_label(cell: CellInfo) -> str:
    """As in "c_svm rbf ovo C=0.1"."""
    return " ".join([axes_label(cell), *assignments(cell.overrides)])


def shared_overrides(cells: list[CellInfo]) -> set[str]:
    """Grids and options that hold for every Cell to which they apply, and so tell none apart."""
    typed = {key: value for cell in cells for key, value in cell.overrides.items()}
    return {
        key
        for key, value in typed.items()
        if isinstance(value, list) or key in _OPTIONS
        if all(c.overrides.get(key) == value for c in cells if _applies(key, c))
    }


def _applies(key: str, cell: CellInfo) -> bool:
    """A Cell's settings leave out `transform=none`."""
    return key == "transform" or key in cell.settings | cell.overrides


def cell_label(cell: CellInfo) -> str:
    unusual = {
        key: value
        for key, value in design(cell).items()
        if value != USUAL_DESIGN.get(key)
        and (key, value) != ("metric", cell.task.default_metric)
        and not (cell.splits.given and key in ("cv.outer", "cv.repeats"))
    }
    return " ".join([f"{cell.dataset.name}: {learner_label(cell)}", *assignments(unusual)])


def distinctions(names: Sequence[Hashable], facts: Sequence[dict[str, Any]]) -> list[str]:
    """What to append to each name: those of its facts that differ among things of that name."""
    seen: dict[Hashable, list[dict[str, Any]]] = {}
    for name, known in zip(names, facts, strict=True):
        seen.setdefault(name, []).append(known)
    varying = {
        name: {key for key in set().union(*all_) if len({repr(f.get(key)) for f in all_}) > 1}
        for name, all_ in seen.items()
    }
    return [
        "".join(f" {key}={shown(value)}" for key, value in known.items() if key in varying[name])
        for name, known in zip(names, facts, strict=True)
    ]
