"""From a stored fold to the Prediction that Metrics score."""

import numpy as np

from harness.results.record import CellInfo, FoldResult
from harness.scoring.metric import Metric
from harness.scoring.metrics import METRICS
from harness.scoring.prediction import Prediction
from harness.scoring.task import Regression


def metric_of(cell: CellInfo) -> Metric:
    """The one that it was tuned for, in its target's unit."""
    return METRICS[cell.metric].on(cell.task)


def positive_name(cell: CellInfo) -> str | None:
    """None with more than two classes."""
    return cell.dataset.classes[cell.task.positive] if cell.task.n_classes == 2 else None


def prediction_of(cell: CellInfo, fold: FoldResult) -> Prediction:
    scores = fold.decision_values if fold.can_rank else None
    said = fold.predictions, scores, fold.preferences, fold.probabilities
    return Prediction(cell.task, fold.truth, *said, fold.row_weights)


def trivial_prediction(cell: CellInfo, fold: FoldResult) -> Prediction:
    """What the baseline that ignores the features says of a fold's test rows."""
    task, guess, counts = cell.task, fold.trivial_guess, np.array(cell.dataset.class_totals)
    if isinstance(task, Regression):
        return Prediction(
            task, fold.truth, np.full(len(fold.rows), guess), row_weights=fold.row_weights
        )
    if len(fold.rows) == 1:  # of balanced classes, the one left out would always be the rarer
        guess = float(counts.argmax())
    predicted = np.full(len(fold.rows), int(guess))
    shares = np.broadcast_to(counts / counts.sum(), (len(fold.rows), len(counts)))
    return Prediction(task, fold.truth, predicted, shares, None, shares, fold.row_weights)
