"""Names that tell a Study's Comparisons apart, and the Cells within them."""

from collections import Counter
from operator import add
from typing import Any

from harness.analysis.versions import Version, version_of
from harness.phrases import shown
from harness.results.cell_keys import assessment, dataset_options, design
from harness.results.cell_names import axes_label, distinctions, own_strategy, shared_overrides
from harness.results.record import CellInfo
from harness.yaml_files import flattened

# What the user chose of these is in a label already, and the rest depends on the dataset.
_BY_DATASET = ("multiclass", "region_rows", "threshold", "class_weight", "target_scale", "encoding")


def titles(cells: list[CellInfo], superseded: dict[Version, str]) -> list[str]:
    """From one Cell of each Comparison. `superseded` is as from `versions.superseded`."""
    n_metrics = Counter(task for task, _ in {(cell.task.name, cell.metric) for cell in cells})
    latest = max((cell.method for cell in cells), default=0)
    older = {version_of(c): f" (method={c.method})" for c in cells if c.method < latest}
    remarks = older | superseded
    found = [
        cell.dataset.name
        + remarks.get(version_of(cell), "")
        + (f" metric={cell.metric}" if n_metrics[cell.task.name] > 1 else "")
        for cell in cells
    ]
    for facts in (
        [design(cell) | dataset_options(cell) for cell in cells],
        [{"data": cell.dataset.hash[:8]} for cell in cells],
        [{"splits": cell.splits.hash[:8]} for cell in cells],
    ):
        found = list(map(add, found, distinctions(found, facts)))
    return found


def suffixes(cells: list[CellInfo]) -> dict[str, str]:
    """The overrides, then whatever else differs: a YAML file's edits leave no override."""
    shared = shared_overrides(cells)
    found = [
        "".join(f" {key}={shown(v)}" for key, v in cell.overrides.items() if key not in shared)
        for cell in cells
    ]
    names = [axes_label(cell, "") + suffix for cell, suffix in zip(cells, found, strict=True)]
    # Each method has its own defaults, and no table holds two methods' Cells under one title.
    by_method = [(name, cell.method) for name, cell in zip(names, cells, strict=True)]
    found = list(map(add, found, distinctions(by_method, _as_asked(by_method, cells))))
    places = [
        (cell.dataset.hash, assessment(cell), axes_label(cell, own_strategy(cell)) + suffix)
        for cell, suffix in zip(cells, found, strict=True)
    ]
    own_boundary = [{} if "threshold" in cell.settings else {"threshold": "none"} for cell in cells]
    rules = distinctions(places, own_boundary)
    ids = distinctions([*zip(places, rules, strict=True)], [{"id": c.id[:8]} for c in cells])
    return {cell.id: "".join(parts) for cell, *parts in zip(cells, found, rules, ids, strict=True)}


def _as_asked(names: list[tuple[str, int]], cells: list[CellInfo]) -> list[dict[str, Any]]:
    """Each Cell's settings, without those that its data implied.

    Where Cells of one name were given the same value of a key, only their data made them differ.
    """
    given = [flattened(cell.config) for cell in cells]
    values: dict[tuple[tuple[str, int], str], set[str]] = {}
    for name, config in zip(names, given, strict=True):
        for key, value in config.items():
            values.setdefault((name, key), set()).add(repr(value))
    return [
        {
            key: value
            for key, value in cell.settings.items()
            if key not in _BY_DATASET and len(values.get((name, key), ())) != 1
        }
        for name, cell in zip(names, cells, strict=True)
    ]
