"""The whole nested loop again, on labels that were shuffled so that no feature can tell them."""

from dataclasses import replace

import numpy as np

from harness.arrays import Ints
from harness.data.dataset import Dataset
from harness.evaluation.nested import tuned_prediction
from harness.evaluation.splits import CrossValidation, draw_splits
from harness.scoring.loop import mean_score, repeats_of
from harness.tuning.tuner import Tuner


def shuffled_score(
    tuner: Tuner, dataset: Dataset, cv: CrossValidation, number: int
) -> float | None:
    """None if no model is feasible. The folds are drawn anew, since they follow the labels."""
    rng = np.random.default_rng([tuner.spec.seed, number])
    order = shuffled_order(dataset, rng)
    # A weight goes with its label, or it could change the classes' shares.
    dataset = replace(dataset, y=dataset.y[order], row_weights=dataset.weights_of(order))
    splits = draw_splits(dataset, cv, tuner.spec.seed, tuner.limits.tune_rows)
    predictions = []
    for outer, inner in zip(splits.outer, splits.inner, strict=True):
        if (prediction := tuned_prediction(tuner, dataset, outer, inner)) is None:
            return None
        predictions.append(prediction)
    return mean_score(repeats_of([s.repeat for s in splits.outer], predictions), tuner.spec.metric)


def shuffled_order(dataset: Dataset, rng: np.random.Generator) -> Ints:
    """For each row, the row whose label it gets."""
    if dataset.times is not None:  # a shift in a circle keeps the labels' streaks
        order, in_time = np.empty(len(dataset), np.int64), np.argsort(dataset.times, kind="stable")
        order[in_time] = np.roll(in_time, rng.integers(1, len(dataset)))
        return order
    if dataset.groups is None:
        return rng.permutation(len(dataset))
    _, first_rows, group = np.unique(dataset.groups, return_index=True, return_inverse=True)
    is_of_group = dataset.y == dataset.y[first_rows][group]  # the label belongs to the whole group
    if is_of_group.all() or dataset.groups_are_copies:
        return np.asarray(rng.permutation(first_rows)[group])
    order = np.empty(len(dataset), dtype=np.int64)
    order[np.argsort(group, kind="stable")] = np.lexsort((rng.random(len(dataset)), group))
    return order
