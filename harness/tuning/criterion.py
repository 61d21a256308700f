"""What a candidate is scored by, and the cut or calibration that is part of the candidate."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from harness.arrays import Floats
from harness.learners.probabilities import fit_pair_sigmoids, from_log_odds
from harness.scoring.metric import Metric
from harness.scoring.prediction import Need, Prediction
from harness.scoring.task import Task
from harness.scoring.threshold import Threshold


@dataclass(frozen=True)
class Criterion:
    task: Task
    metric: Metric
    threshold: Threshold | None

    @property
    def learns_from_folds(self) -> bool:
        """Whether a cut or a calibration must come from all inner folds before any is scored."""
        return self.threshold is not None or self.metric.needs == "probabilities"

    @property
    def needs_calibration(self) -> bool:
        at_probability = self.threshold and self.threshold.probability
        return bool(at_probability) or self.metric.needs == "probabilities"

    @property
    def need(self) -> Need:
        """What the Search must give."""
        return "scores" if self.learns_from_folds else self.metric.needs

    def learn(self, predictions: list[list[Prediction]], values: Floats) -> list[float | None]:
        """Gives the Predictions their labels and probabilities, and returns the cuts.

        `predictions` is candidates x inner folds. `values` is (candidates, those folds' rows,
        pairs of classes).
        """
        task, threshold = self.task, self.threshold
        truth = np.concatenate([fold.truth for fold in predictions[0]])
        weights = np.concatenate([fold.weights for fold in predictions[0]])
        spans = list(pairwise(accumulate(map(len, predictions[0]), initial=0)))
        cuts: list[float | None] = [None] * len(values)
        if self.needs_calibration:
            sigmoids = fit_pair_sigmoids(values, truth, task.n_classes, weights)
        if threshold and threshold.probability:
            lines = zip(sigmoids.slope.ravel(), sigmoids.offset.ravel(), strict=True)
            cuts = [threshold.cut_at_probability(task, *line) for line in lines]
        elif threshold:
            cuts = [*threshold.tuned_cuts(task, self.metric, values[..., 0], truth, weights)]
        for k, (folds, cut) in enumerate(zip(predictions, cuts, strict=True)):
            for fold, (start, stop) in zip(folds, spans, strict=True):
                own = values[k, start:stop]
                if cut is not None:
                    fold.predicted = (own[:, 0] >= cut).astype(np.int64)
                if self.metric.needs == "probabilities":
                    log_odds = sigmoids.slope[k] * own + sigmoids.offset[k]
                    fold.probabilities = from_log_odds(log_odds, task.n_classes)
        return cuts
