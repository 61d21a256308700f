"""The whole nested loop again, on labels that were shuffled so that no feature can tell them."""

from dataclasses import replace

import numpy as np

from harness.arrays import Ints
from harness.data.dataset import Dataset
from harness.errors import Infeasible
from harness.evaluation.selection import NoCandidate, tabulate
from harness.evaluation.splits import CrossValidation, draw_splits
from harness.evaluation.tuning import Tuning, refit, score_inner_fold
from harness.scoring.loop import mean_score, repeats_of
from harness.scoring.prediction import Prediction


def shuffled_score(
    tuning: Tuning, dataset: Dataset, cv: CrossValidation, number: int
) -> float | None:
    """None if no model is feasible. The folds are drawn anew, since they follow the labels."""
    rng = np.random.default_rng([tuning.seed, number])
    dataset = replace(dataset, y=dataset.y[shuffled_order(dataset, rng)])
    splits, X = draw_splits(dataset, cv, tuning.seed), tuning.learner.inputs(dataset)
    predictions = []
    for outer, inner in zip(splits.outer, splits.inner, strict=True):
        pooled = tuning.pools(dataset, inner)
        folds = [score_inner_fold(tuning, dataset, split, pooled) for split in inner]
        try:
            tuned = refit(tuning, dataset, outer, tabulate(folds, tuning.criterion))
        except (Infeasible, NoCandidate):
            return None
        said, truth = tuned.pipeline.decide(X[outer.test]), dataset.y[outer.test]
        predictions.append(Prediction.of(tuning.task, truth, said, tuning.metric.needs))
        if tuned.calibration:
            predictions[-1].probabilities = tuned.calibration.probabilities(said)
    return mean_score(repeats_of([s.repeat for s in splits.outer], predictions), tuning.metric)


def shuffled_order(dataset: Dataset, rng: np.random.Generator) -> Ints:
    """For each row, the row whose label it gets."""
    if dataset.groups is None:
        return rng.permutation(len(dataset))
    _, first_rows, group = np.unique(dataset.groups, return_index=True, return_inverse=True)
    if (dataset.y == dataset.y[first_rows][group]).all():  # the label belongs to the whole group
        return np.asarray(rng.permutation(first_rows)[group])
    order = np.empty(len(dataset), dtype=np.int64)
    order[np.argsort(group, kind="stable")] = np.lexsort((rng.random(len(dataset)), group))
    return order
