"""How much work a Cell is: counted in inner folds, rechecks and refits, and priced in seconds."""

import numpy as np

from harness.arrays import Floats
from harness.evaluation.cell import Cell

# An amount of work is a sum of these. A price gives the seconds of each, on one core.
SEARCH, RECHECK, REFIT = np.eye(3)
UNITS = {"search": SEARCH, "recheck": RECHECK, "refit": REFIT}

_CALIBRATION_REFITS = 3.0  # five fits on four fifths of the rows
_SHUFFLED_COLUMN_REFITS = 0.1


def guessed_price(cell: Cell) -> Floats:
    """From sizes alone, so it can be ten times off. It orders the work until a pilot has run."""
    n_tuned, n_train = rows_tuned_on(cell), rows_trained_on(cell)
    n_candidates = len(cell.tuning.learner.candidates)
    search = n_candidates * _guessed_fit(cell, n_tuned)
    refit = 10 * _guessed_fit(cell, n_train)  # it has no path to share its cost with
    return np.array([search, 2 * search if cell.splits.tune_rows else 0.0, refit])


def step_cost(cell: Cell) -> float:
    """What orders the Cells."""
    return float(guessed_price(cell).sum())


def rows_tuned_on(cell: Cell) -> float:
    """The training rows of an average inner fold."""
    return float(np.mean([len(split.train) for inner in cell.splits.inner for split in inner]))


def rows_trained_on(cell: Cell) -> float:
    return float(np.mean([len(split.train) for split in cell.splits.outer]))


def problem_share(cell: Cell) -> float:
    """The variables of an SVM's largest problem, for each training row."""
    counts, strategy = cell.info.dataset.class_counts, cell.info.settings.get("multiclass", "")
    if not counts:
        return 2.0
    return sum(sorted(counts)[-2:]) / sum(counts) if strategy.startswith("ovo") else 1.0


def stages_work(cell: Cell) -> Floats:
    """Of one outer fold, before its last step."""
    options = cell.tuning.learner.options
    work = len(cell.splits.inner[0]) * SEARCH + options.is_approximate * RECHECK
    return np.asarray(work + bool(options.region_rows) * REFIT)


def whole_fold_work(cell: Cell) -> Floats:
    """Without Inspections, as for a permutation or a final fit."""
    return np.maximum(stages_work(cell), REFIT)


def last_step_work(cell: Cell) -> Floats:
    """The refit, unless regions have done that, and the Inspections."""
    options, fields = cell.tuning.learner.options, [each.field for each in cell.inspections]
    refits = 0.2 if options.region_rows else 1.0
    if "probabilities" in fields or (options.threshold and options.tune_rows):
        refits += 1.0 if options.is_approximate else _CALIBRATION_REFITS
    if "importance" in fields:
        refits += _SHUFFLED_COLUMN_REFITS * len(cell.dataset.columns)
    work = refits * REFIT
    if "smaller" in fields:  # a sample for the search does not shrink with the rows
        work = work + REFIT + (3 if options.tune_rows else 1) * stages_work(cell)
    return np.asarray(work)


def _guessed_fit(cell: Cell, n_rows: float) -> float:
    learner, width = cell.tuning.learner, 1 + len(cell.dataset.columns) / 300
    if learner.family != "svm":
        return (2e-6 if learner.family == "tree" else 1e-4) * (n_rows + 100) * width
    at_once = min(n_rows, learner.options.region_rows or n_rows)
    seconds = 2e-7 * (at_once + 100) ** 1.5 * width * n_rows / at_once
    return float(seconds * (1 if cell.tuning.search == "path" else 30))
