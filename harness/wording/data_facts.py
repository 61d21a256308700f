"""A Cell's data in a few words."""

from harness.phrases import amount, counted
from harness.results.record import CellInfo
from harness.scoring.task import Novelty


def shape_facts(cell: CellInfo, with_target: bool = False) -> list[str]:
    data = cell.dataset
    facts = [
        counted(data.n_rows, "weighted row" if data.weight else "row"),
        counted(data.n_features, "feature"),
    ]
    if isinstance(cell.task, Novelty):
        n_normal, n_novel = data.class_counts
        if not n_novel:
            return [*facts, "all normal"]
        return [*facts, f"{n_normal:,} normal ('{data.labels[0]}') and {n_novel:,} novel"]
    if not cell.task.has_classes:
        return [*facts, f"'{data.target}' with a deviation of {amount(cell.task.spread)}"]
    return [
        *facts,
        f"{len(data.classes)} classes" + (f" in '{data.target}'" if with_target else ""),
    ]


def best_possible_name(cell: CellInfo) -> str:
    return "Bayes error" if cell.task.has_classes else "noise"
