"""Readable names for Cells, and for the numbers that are said of them."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from harness.results.record import CellInfo
from harness.scoring.task import Regression, rarer_class

THRESHOLD_KEYS = ("threshold", "min_sensitivity", "min_specificity")
_USUAL_DESIGN = {"metric": "error", "cv.outer": 5, "cv.inner": 5, "cv.repeats": 1, "seed": 0}


def shown(value: Any) -> str:
    """A setting as a user would type it."""
    if isinstance(value, list):
        return f"[{','.join(map(shown, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{shown(each)}" for key, each in value.items()) + "}"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def assignments(settings: dict[str, Any]) -> list[str]:
    return [f"{key}={shown(value)}" for key, value in settings.items()]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """As in "a, b and c", without repeats."""
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def the_baseline(name: str) -> str:
    """As in a sentence."""
    return "the tree" if name == "tree" else f"the {name} baseline"


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_phrase(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{p_text(p)}"


def design(cell: CellInfo) -> dict[str, Any]:
    """How a Cell is assessed, by config key."""
    splits, task = cell.splits, cell.task
    values = (cell.metric, splits.outer, splits.inner, splits.repeats, splits.seed)
    keys = dict(zip(_USUAL_DESIGN, values, strict=True))
    if splits.design == "one_out":
        keys["cv.outer"] = "loo"
    if splits.design == "held_out":
        keys |= {"cv.outer": _USUAL_DESIGN["cv.outer"], "cv.test_share": splits.test_share}
    if splits.gap:
        keys["cv.gap"] = splits.gap
    if splits.tune_rows:
        keys["tune_rows"] = splits.tune_rows
    if task.miss_cost != 1:
        keys["miss_cost"] = task.miss_cost
    if task.n_classes == 2 and task.positive != rarer_class(cell.dataset.class_counts):
        keys["dataset.positive"] = cell.dataset.classes[task.positive]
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
        if isinstance(value, list) or key in ("max_iter", "scale", "class_weight", *THRESHOLD_KEYS)
        if all(c.overrides.get(key) == value for c in cells if key in c.settings | c.overrides)
    }


def cell_label(cell: CellInfo) -> str:
    unusual = {
        key: value
        for key, value in design(cell).items()
        if value != _USUAL_DESIGN.get(key)
        and (key, value) != ("metric", Regression.default_metric)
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


def shape_facts(cell: CellInfo, with_target: bool = False) -> list[str]:
    data = cell.dataset
    facts = [counted(data.n_rows, "row"), counted(data.n_features, "feature")]
    if not cell.task.has_classes:
        return [*facts, f"'{data.target}' with a deviation of {cell.task.spread:.4g}"]
    return [
        *facts,
        f"{len(data.classes)} classes" + (f" in '{data.target}'" if with_target else ""),
    ]


def best_possible_name(cell: CellInfo) -> str:
    return "Bayes error" if cell.task.has_classes else "noise"
