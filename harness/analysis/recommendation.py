"""Which SVM to use, down to its C or ν and its kernel's parameters."""

import shlex
from dataclasses import dataclass

from harness.analysis.candidates import config_key, off_grid, points
from harness.analysis.comparison import Comparison
from harness.analysis.labels import assignments
from harness.arrays import Params
from harness.results.metrics import first_best
from harness.results.record import CellInfo


@dataclass(frozen=True)
class Recommendation:
    """It has no score of its own: over all outer folds, every row has had a say in it."""

    keys: str  # as typed in a command
    n_chosen: int  # outer folds whose selected SVM is exactly this one
    n_folds: int


def recommendation(group: Comparison) -> Recommendation | None:
    """The candidate of any SVM Cell with the best mean inner score. None if there was no choice."""
    if not (svm := group.svm):
        return None
    found = [(result.cell, point) for result in svm.members for point in points(result)]
    if not found or sum(len(result.cell.candidates) for result in svm.members) == 1:
        return None
    cell, best = found[first_best([point.score for _, point in found], group.metric)]
    keys = _keys(cell, best.params)
    return Recommendation(keys, [_keys(*each) for each in svm.choices].count(keys), len(svm.folds))


def _keys(cell: CellInfo, params: Params) -> str:
    keys = {"learner": cell.learner}
    keys |= {
        axis: cell.settings[axis] for axis in ("kernel", "multiclass") if axis in cell.settings
    }
    keys |= off_grid(cell) | {config_key(cell, column): value for column, value in params.items()}
    if keys.pop("kernel.matrix", None):  # only the stem of the file that the user named
        keys["kernel.path"] = cell.config["kernel"]["path"]
    return shlex.join(assignments(keys))
