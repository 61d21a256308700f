"""Curves from the outer test rows: ROC, precision-recall, calibration and net benefit."""

import numpy as np

from harness.analysis.statistics.estimates import wilson
from harness.analysis.statistics.scorecard import Scorecard
from harness.arrays import Bools, Floats
from harness.scoring.metrics import METRICS
from harness.scoring.of_scores import score_levels
from harness.scoring.prediction import Prediction, effective_rows, pooled

GRID = np.linspace(0, 1, 201)
_MOST_BINS, _ROWS_IN_A_BIN = 10, 35


def roc(card: Scorecard) -> Floats:
    """The sensitivity at each false-positive rate of GRID."""
    curves = []
    for hits, calls in _counts(card):
        alarms = calls - hits
        curves.append(
            np.interp(GRID, np.append(0, alarms / alarms[-1]), np.append(0, hits / hits[-1]))
        )
    return np.asarray(np.mean(curves, axis=0))


def precision_recall(card: Scorecard) -> Floats:
    """The precision at each sensitivity of GRID. The area below it is the average precision."""
    curves = [
        (hits / calls)[np.searchsorted(hits / hits[-1], np.maximum(GRID, 1e-9))]
        for hits, calls in _counts(card)
    ]
    return np.asarray(np.mean(curves, axis=0))


def _counts(card: Scorecard) -> list[tuple[Floats, Floats]]:
    """Positives and rows at or above each score. Two models' scores are not on one scale, so
    each fold has its own curve wherever it has its own AUC."""
    parts = [part for repeat in card.repeats for part in repeat.parts(METRICS["auc"])]
    return [(hits.cumsum(), rows.cumsum()) for _, hits, rows in map(score_levels, parts)]


def reliability(card: Scorecard) -> Floats:
    """(4, bins): the mean probability, the share that came true, and that share's interval."""
    prediction, happened, weights = _events(pooled(card.predictions))
    repeats = len(card.rows) / (card.rows.max() + 1)
    n_bins = int(np.clip(len(card.rows) / repeats // _ROWS_IN_A_BIN, 2, _MOST_BINS))
    # Bins of equal width, since those of equal count would all lie near 0 for a rare class.
    bins = np.minimum((prediction * n_bins).astype(int), n_bins - 1)
    found = []
    for rows in (bins == each for each in np.unique(bins)):
        said, share = np.average([prediction[rows], happened[rows]], axis=1, weights=weights[rows])
        found.append([said, share, *wilson(share, max(effective_rows(weights[rows]) / repeats, 1))])
    return np.array(found).T


def net_benefit(card: Scorecard, risks: Floats) -> tuple[Floats, Floats]:
    """Of acting where the probability reaches each risk, and of always acting (Vickers and
    Elkin 2006)."""
    prediction, happened, weights = _events(pooled(card.predictions))
    odds, share = risks / (1 - risks), np.average(happened, weights=weights)
    reached = np.searchsorted(risks, prediction, "right")  # how many of the ascending risks
    hits, alarms = (
        np.bincount(reached, weights * own, len(risks) + 1)[:0:-1].cumsum()[::-1] / weights.sum()
        for own in (happened, ~happened)
    )
    return hits - alarms * odds, share - (1 - share) * odds


def _events(prediction: Prediction) -> tuple[Floats, Bools, Floats]:
    """Probabilities, whether each came true, and its weight: the positive class's, or all."""
    assert prediction.probabilities is not None
    task = prediction.task
    classes = [task.positive] if task.n_classes == 2 else list(range(task.n_classes))
    happened = prediction.truth[:, None] == classes
    weights = prediction.weights.repeat(len(classes))
    return prediction.probabilities[:, classes].ravel(), happened.ravel(), weights
