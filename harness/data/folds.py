"""Stratified folds, shared by the outer loop, the inner loop and Platt scaling."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold

from harness.arrays import Ints


@dataclass(frozen=True, eq=False)
class Split:
    """Positions of training and test rows."""

    train: Ints
    test: Ints
    repeat: int = 0
    fold: int = 0


def most_folds(y: Ints, groups: Ints | None) -> int:
    """The largest number of stratified folds that these rows allow."""
    largest_class = int(np.bincount(y).max())
    return largest_class if groups is None else min(largest_class, len(np.unique(groups)))


def stratified_folds(
    y: Ints, groups: Ints | None, n_folds: int, seed: int, repeats: int = 1
) -> list[Split]:
    """scikit-learn's shuffled stratified folds. A group stays on one side."""
    with warnings.catch_warnings():
        # A class smaller than n_folds gets one note when the Cell is planned.
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        if groups is None:
            # Its first repeat equals StratifiedKFold(shuffle=True, random_state=seed).
            folds = RepeatedStratifiedKFold(n_splits=n_folds, n_repeats=repeats, random_state=seed)
            pairs = list(folds.split(y, y))
        else:
            pairs = [
                pair
                for repeat in range(repeats)
                for pair in StratifiedGroupKFold(
                    n_folds, shuffle=True, random_state=seed + repeat
                ).split(y, y, groups)
            ]
    return [Split(train, test, *divmod(i, n_folds)) for i, (train, test) in enumerate(pairs)]
