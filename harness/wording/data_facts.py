"""A Cell's data in a few words."""

from harness.phrases import counted
from harness.results.record import CellInfo


def shape_facts(cell: CellInfo, with_target: bool = False) -> list[str]:
    data = cell.dataset
    facts = [
        counted(data.n_rows, "weighted row" if data.weight else "row"),
        counted(data.n_features, "feature"),
    ]
    if not cell.task.has_classes:
        return [*facts, f"'{data.target}' with a deviation of {cell.task.spread:.4g}"]
    return [
        *facts,
        f"{len(data.classes)} classes" + (f" in '{data.target}'" if with_target else ""),
    ]


def best_possible_name(cell: CellInfo) -> str:
    return "Bayes error" if cell.task.has_classes else "noise"
