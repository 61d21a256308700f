"""What a workspace already holds of a Cell."""

import filecmp
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError
from harness.evaluation.cell import Cell
from harness.evaluation.inspection import lacking
from harness.results.record import FoldResult, Result
from harness.results.workspace import Workspace


def finished_result(cell: Cell, workspace: Workspace) -> Result | None:
    """The Cell's Result, if it has all that the Cell asks for."""
    result = workspace.load_result(cell.info.id)
    if result and result.holds_for(cell.info):
        return _renamed(result, cell, workspace) if is_complete(result, cell) else None
    if result and "kernel.matrix" in cell.info.settings:
        _require_own_name(cell, result)
    return None


def is_complete(result: Result, cell: Cell) -> bool:
    if result.status != "ok":
        return True
    has_shuffles = result.shuffled_scores.keys() >= set(range(cell.permutations))
    return has_shuffles and not any(lacking(fold, cell.inspections) for fold in result.folds)


def saved_folds(cell: Cell, workspace: Workspace) -> list[FoldResult]:
    """From its Result, or that of the same Cell with fewer repeats, and from unfinished runs."""
    folds = _folds_under(cell.info.id, cell, workspace)
    if not folds and cell.splits.info.repeats > 1:
        earlier = map(cell.id_with, cell.splits.hashes_with_fewer_repeats)
        folds = next(filter(None, (_folds_under(id_, cell, workspace) for id_ in earlier)), [])
    return folds + workspace.unfinished.load_folds(cell.info)


def saved_shuffles(cell: Cell, workspace: Workspace) -> dict[int, float | None]:
    result = workspace.reusable_result(cell.info)
    return (result.shuffled_scores if result else {}) | workspace.unfinished.load_shuffles(
        cell.info
    )


def _folds_under(cell_id: str, cell: Cell, workspace: Workspace) -> list[FoldResult]:
    result = workspace.load_result(cell_id)
    return result.folds if result and result.holds_for(cell.info) else []


def _renamed(result: Result, cell: Cell, workspace: Workspace) -> Result:
    """The same data may have come under another name."""
    if result.cell.dataset != cell.info.dataset:
        config = result.cell.config | {"dataset": cell.config["dataset"]}
        result = replace(
            result, cell=replace(result.cell, dataset=cell.info.dataset, config=config)
        )
        workspace.save_result(result)
    return result


def _require_own_name(cell: Cell, earlier: Result) -> None:
    """An id knows a matrix by its name alone, so another of that name would replace its Result."""
    old, new = (Path(c["kernel"]["path"]).expanduser() for c in (earlier.cell.config, cell.config))
    if old.is_file() and not filecmp.cmp(old, new, shallow=False):
        raise InputError(
            f"The workspace has a Result for {old}, another matrix of the same name. Rename {new}."
        )
