"""How much work a Cell is: counted in inner folds, rechecks and refits, and priced in seconds."""

import numpy as np

from harness.arrays import Floats
from harness.evaluation.cell import Cell
from harness.learners.svm.base import Svm
from harness.tuning.sampled.tuner import ENOUGH_HELD_OUT
from harness.tuning.stages import Call

# An amount of work is a sum of these. A price gives the seconds of each, on one core.
SEARCH, RECHECK, REFIT = np.eye(3)
UNITS = {"search": SEARCH, "recheck": RECHECK, "refit": REFIT}

_CALIBRATION_REFITS = 3.0  # five fits on four fifths of the rows
_SHUFFLED_COLUMN_REFITS = 0.1


def guessed_price(cell: Cell) -> Floats:
    """From sizes alone, so it can be ten times off. It orders the work until a pilot has run."""
    n_tuned, n_train = rows_tuned_on(cell), rows_trained_on(cell)
    n_candidates = cell.info.n_first_candidates
    search = n_candidates * _guessed_fit(cell, n_tuned)
    refit = 10 * _guessed_fit(cell, n_train)  # it has no path to share its cost with
    return np.array([search, 2 * search if cell.splits.tune_rows else 0.0, refit])


def guessed_seconds(cell: Cell) -> float:
    """What orders the Cells."""
    return float(guessed_price(cell).sum())


def rows_tuned_on(cell: Cell) -> float:
    """The training rows of an average inner fold."""
    return float(np.mean([len(split.train) for inner in cell.splits.inner for split in inner]))


def rows_trained_on(cell: Cell) -> float:
    return float(np.mean([len(split.train) for split in cell.splits.outer]))


def problem_shares(cell: Cell) -> Floats:
    """The variables of each of an SVM's problems, for each training row."""
    counts, learner = cell.info.dataset.class_counts, cell.tuner.learner
    if cell.dataset.is_novelty:
        return np.ones(1)
    if not (cell.spec.task.has_classes and isinstance(learner, Svm)):
        return np.array([2.0])
    return np.asarray(learner.strategy.problem_rows(counts) / sum(counts))


def work_of(call: Call, cell: Cell) -> Floats:
    unit = last_step_work(cell) if call.part_of == "last" else UNITS[call.part_of]
    return np.asarray(call.share * unit)


def stages_work(cell: Cell) -> Floats:
    """Of one outer fold, before its last step."""
    limits = cell.tuner.limits
    work = len(cell.splits.inner[0]) * SEARCH + (RECHECK if any(limits) else 0)
    return np.asarray(work + (REFIT if limits.region_rows else 0))


def whole_fold_work(cell: Cell) -> Floats:
    """Without Inspections, as for a permutation or a final fit."""
    return np.asarray(stages_work(cell) + (0 if cell.tuner.limits.region_rows else REFIT))


def last_step_work(cell: Cell) -> Floats:
    """The refit, unless regions have done that, and the Inspections."""
    limits, fields = cell.tuner.limits, [each.field for each in cell.inspections]
    refits = 0.2 if limits.region_rows else 1.0
    if "probabilities" in fields or (cell.spec.threshold and limits.tune_rows):
        share = min(ENOUGH_HELD_OUT / rows_trained_on(cell), 1) if any(limits) else 1
        refits += max(share * _CALIBRATION_REFITS, 1)
    if "importance" in fields:
        refits += _SHUFFLED_COLUMN_REFITS * len(cell.dataset.columns)
    work = refits * REFIT
    if "smaller" in fields:  # a sample for the search does not shrink with the rows
        work = work + REFIT + (3 if limits.tune_rows else 1) * stages_work(cell)
    return np.asarray(work)


def longest_chain(cell: Cell) -> Floats:
    """Work that no number of workers can share: its steps wait for each other."""
    chain = SEARCH + RECHECK + last_step_work(cell)
    if cell.permutations:  # each is a single step
        chain = np.maximum(chain, len(cell.splits.outer) * whole_fold_work(cell))
    return np.asarray(chain)


def _guessed_fit(cell: Cell, n_rows: float) -> float:
    learner, width = cell.tuner.learner, 1 + len(cell.dataset.columns) / 300
    if learner.family != "svm":
        return (2e-6 if learner.family == "tree" else 1e-4) * (n_rows + 100) * width
    at_once = min(n_rows, cell.tuner.limits.region_rows or n_rows)
    seconds = 2e-7 * (at_once + 100) ** 1.5 * width * n_rows / at_once
    return float(seconds * (1 if cell.tuner.search == "path" else 30))
