"""From a stored fold to the Prediction that Metrics score."""

import numpy as np

from harness.results.corrections import AUC_BY_PAIRS, has_margins, is_one_vs_one
from harness.results.record import CellInfo, FoldResult
from harness.scoring.decision import own_score_minus_others
from harness.scoring.metric import Metric
from harness.scoring.metrics import METRICS
from harness.scoring.prediction import Prediction
from harness.scoring.task import Classification, Regression, Task, rarer_class


def task_of(cell: CellInfo) -> Task:
    data = cell.dataset
    if data.spread is not None:
        return Regression(spread=data.spread)
    positive = rarer_class(data.class_counts) if cell.positive is None else cell.positive
    return Classification(len(data.classes), positive, cell.miss_cost)


def metric_of(cell: CellInfo) -> Metric:
    """The one that it was tuned for, in its target's unit."""
    return METRICS[cell.metric].on(task_of(cell))


def positive_name(cell: CellInfo) -> str | None:
    """None with more than two classes."""
    classes = cell.dataset.classes
    return classes[task_of(cell).positive] if len(classes) == 2 else None


def prediction_of(cell: CellInfo, fold: FoldResult) -> Prediction:
    scores, preferences = fold.decision_values, fold.preferences
    prediction = Prediction(
        task_of(cell), fold.truth, fold.predictions, scores, preferences, fold.probabilities
    )
    if AUC_BY_PAIRS.name not in cell.corrections and has_margins(cell, fold):
        if is_one_vs_one(cell):  # its duels were not stored
            prediction.scores = None
        else:
            prediction.preferences = own_score_minus_others(scores, fold.truth)
    return prediction


def trivial_prediction(cell: CellInfo, fold: FoldResult) -> Prediction:
    """What the baseline that ignores the features says of a fold's test rows."""
    task, guess, counts = task_of(cell), fold.trivial_guess, np.array(cell.dataset.class_counts)
    if isinstance(task, Regression):
        return Prediction(task, fold.truth, np.full(len(fold.rows), guess))
    if len(fold.rows) == 1:  # of balanced classes, the one left out would always be the rarer
        guess = float(counts.argmax())
    elif guess is None:
        guess = float((counts - np.bincount(fold.truth, minlength=len(counts))).argmax())
    predicted = np.full(len(fold.rows), int(guess))
    shares = np.broadcast_to(counts / counts.sum(), (len(fold.rows), len(counts)))
    return Prediction(task, fold.truth, predicted, shares, None, shares)
