"""Names that tell a Study's Comparisons apart, and the Cells within them."""

from operator import add
from typing import Any

from harness.analysis.versions import Version, version_of
from harness.phrases import shown
from harness.results.cell_keys import assessment, dataset_options, design
from harness.results.cell_names import axes_label, distinctions, own_strategy, shared_overrides
from harness.results.record import CellInfo


def titles(cells: list[CellInfo], superseded: dict[Version, str]) -> list[str]:
    """From one Cell of each Comparison. `superseded` is as from `versions.superseded`."""
    mixed = len({cell.metric for cell in cells}) > 1  # then a table's heading cannot name it
    latest = max((cell.method for cell in cells), default=0)
    older = {version_of(c): f" (method={c.method})" for c in cells if c.method < latest}
    remarks = older | superseded
    found = [
        cell.dataset.name
        + remarks.get(version_of(cell), "")
        + (f" metric={cell.metric}" if mixed else "")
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
    # These apply to some datasets only, and a learner keeps one name across them.
    by_dataset = (
        "multiclass",
        "kernel.k",
        "kernel.depth",
        "region_rows",
        "target_scale",
        "encoding",
    )
    facts = [{k: v for k, v in _as_asked(cell).items() if k not in by_dataset} for cell in cells]
    # Each method has its own defaults, and no table holds two methods' Cells under one title.
    by_method = [(name, cell.method) for name, cell in zip(names, cells, strict=True)]
    found = list(map(add, found, distinctions(by_method, facts)))
    places = [
        (cell.dataset.hash, assessment(cell), axes_label(cell, own_strategy(cell)) + suffix)
        for cell, suffix in zip(cells, found, strict=True)
    ]
    own_boundary = [{} if "threshold" in cell.settings else {"threshold": "none"} for cell in cells]
    rules = distinctions(places, own_boundary)
    ids = distinctions([*zip(places, rules, strict=True)], [{"id": c.id[:8]} for c in cells])
    return {cell.id: "".join(parts) for cell, *parts in zip(cells, found, rules, ids, strict=True)}


def _as_asked(cell: CellInfo) -> dict[str, Any]:
    """The settings, but for those that only some data implies: a rare class's, and a default ε."""
    implied = {"threshold", "class_weight"} - cell.overrides.keys()
    if cell.settings.get("epsilon") == "auto":
        implied.add("epsilon")
    return {key: value for key, value in cell.settings.items() if key not in implied}
