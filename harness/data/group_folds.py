"""Folds of whole groups that keep the classes' shares."""

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from harness.arrays import Ints

_MOST_PLACED = 300  # groups. scikit-learn places them one by one, which is slow for more.


def stratified_group_folds(y: Ints, groups: Ints, n_folds: int, seed: int) -> Ints:
    """Each row's fold.

    StratifiedGroupKFold takes the groups in order of their classes' counts, and its seed only
    breaks ties. So where few groups tie, every seed would give much the same folds.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    if groups.max() < _MOST_PLACED:
        counts = np.zeros((groups.max() + 1, y.max() + 1))
        np.add.at(counts, (groups, y), 1)
        if len(np.unique(counts.std(axis=1).round(9))) <= len(counts) / 3:
            folds = np.empty(len(y), dtype=np.int64)
            splitter = StratifiedGroupKFold(n_folds, shuffle=True, random_state=seed)
            for fold, (_, test) in enumerate(splitter.split(y, y, groups)):
                folds[test] = fold
            return folds
    return _dealt(class_of_groups(y, groups), np.bincount(groups), n_folds, seed)[groups]


def class_of_groups(y: Ints, groups: Ints) -> Ints:
    """For groups numbered from 0: the class of which each holds the largest part."""
    pairs, counts = np.unique(groups * (y.max() + 1) + y, return_counts=True)
    group, label = np.divmod(pairs, y.max() + 1)
    order = np.argsort(counts / np.bincount(y)[label], kind="stable")
    classes = np.empty(groups.max() + 1, dtype=np.int64)
    classes[group[order]] = label[order]  # the last one stays
    return classes


def _dealt(classes: Ints, sizes: Ints, n_folds: int, seed: int) -> Ints:
    """Each group's fold. A class's groups are dealt like cards, about the largest first."""
    rng, folds = np.random.default_rng(seed), np.empty(len(sizes), dtype=np.int64)
    filled = np.zeros(n_folds)
    order = np.argsort(-sizes * rng.uniform(1, 2, len(sizes)))
    for label in np.unique(classes):
        members = order[classes[order] == label]
        n_rounds, n_left = divmod(len(members), n_folds)
        rounds = rng.permuted(np.tile(np.arange(n_folds), (n_rounds, 1)), axis=1).ravel()
        filled += np.bincount(rounds, sizes[members[: len(rounds)]], n_folds)
        emptiest = np.argsort(filled + rng.random(n_folds))[:n_left]
        filled[emptiest] += sizes[members[len(rounds) :]]
        folds[members] = np.r_[rounds, emptiest]
    return folds
