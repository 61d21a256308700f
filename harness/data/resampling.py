"""How rows are split. The outer loop, the inner loop and calibration all ask a Resampling."""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection

from harness.arrays import Floats, Ints
from harness.data.dataset import Dataset, strata, stratified_order
from harness.data.folds import Split

CALIBRATION_FOLDS = 5
_LEAST_SAMPLED = 10  # rows of each class
_STRATIFIED = model_selection.RepeatedStratifiedKFold, model_selection.StratifiedGroupKFold
_PLAIN = model_selection.RepeatedKFold, model_selection.GroupKFold


@dataclass(frozen=True, eq=False)
class Resampling:
    """Some rows, with all that a split of them must respect. Its Splits are positions in them.

    Folds keep the classes' shares, and a group stays on one side. With times, each fold trains on
    the past and tests on the block that follows.
    """

    y: NDArray[Any]
    groups: Ints | None
    seed: int  # also seeds the models that learn from these rows
    times: Floats | None = None
    gap: int = 0  # time steps left out before each test block

    @classmethod
    def of(cls, dataset: Dataset, seed: int) -> "Resampling":
        return cls(
            dataset.y, dataset.groups, seed, dataset.times, dataset.time.gap if dataset.time else 0
        )

    @property
    def is_stratified(self) -> bool:
        return self.y.dtype.kind != "f"

    def take(self, rows: Ints) -> "Resampling":
        groups = None if self.groups is None else self.groups[rows]
        times = None if self.times is None else self.times[rows]
        return replace(self, y=self.y[rows], groups=groups, times=times)

    def within(self, split: Split) -> "Resampling":
        """For the split's training rows."""
        return replace(self.take(split.train), seed=self._seed_of(split.repeat))

    def n_units(self) -> int:
        """The groups if there are any, else the rows."""
        return len(self.y if self.groups is None else np.unique(self.groups))

    def most_folds(self) -> int:
        if self.times is not None:  # the first fold's past must outlast the gap
            return max(len(np.unique(self.times)) // (self.gap + 1) - 1, 0)
        return min(int(np.bincount(strata(self.y)).max()), self.n_units())

    def folds(self, n_folds: int, repeats: int = 1) -> list[Split]:
        """scikit-learn's shuffled folds. A further repeat leaves the earlier ones as they are."""
        if self.times is not None:
            return self._forward(model_selection.TimeSeriesSplit(n_folds, gap=self.gap).split)
        repeated, grouped = _STRATIFIED if self.is_stratified else _PLAIN
        if self.groups is None:
            splitters = [repeated(n_splits=n_folds, n_repeats=repeats, random_state=self.seed)]
        else:
            seeds = map(self._seed_of, range(repeats))
            splitters = [grouped(n_folds, shuffle=True, random_state=seed) for seed in seeds]
        return self._split(splitters, n_folds)

    def one_out(self) -> list[Split]:
        """Each group, or else each row, is a fold."""
        by_row = self.groups is None
        splitter = model_selection.LeaveOneOut() if by_row else model_selection.LeaveOneGroupOut()
        return self._split([splitter], self.n_units())

    def held_out(self, share: float, repeats: int = 1) -> list[Split]:
        """One split for each repeat. With groups, `share` is a share of the groups."""
        if self.times is not None:
            return self._forward(partial(_last_share, share, self.gap))
        kind = (
            model_selection.StratifiedShuffleSplit
            if self.is_stratified
            else model_selection.ShuffleSplit
        )
        if self.groups is not None:
            kind = model_selection.GroupShuffleSplit
        splits = self._split([kind(repeats, test_size=share, random_state=self.seed)], 1)
        return [replace(s, train=np.sort(s.train), test=np.sort(s.test)) for s in splits]

    def calibration_folds(self) -> list[Split]:
        """Folds of which every training side holds every class."""
        everything = np.arange(len(self.y))
        n_folds, n_classes = min(CALIBRATION_FOLDS, self.most_folds()), len(np.unique(self.y))
        if n_folds < 2:  # no row can be held out
            return [Split(everything, everything)]
        if self.times is not None:  # early rows may not have met every class yet
            whole = [s for s in self.folds(n_folds) if len(np.unique(self.y[s.train])) == n_classes]
            return whole or [Split(everything, everything)]
        # A fold that holds all of a class would teach a sigmoid the opposite of the truth, so its
        # rows are not held out.
        return [
            split
            if len(np.unique(self.y[split.train])) == n_classes
            else Split(everything, split.test)
            for split in self.folds(n_folds)
            if len(split.test)
        ]

    def sample(self, n_rows: int) -> Ints:
        """Positions of at most so many rows, ascending, in about the classes' shares.

        They come from all groups and all times, which tells more than a few whole groups or the
        latest rows would. Folds of them still keep groups whole and go forward in time.
        """
        labels = strata(self.y)
        order = stratified_order(labels, self.seed)
        present = np.unique(labels)
        least = max(min(_LEAST_SAMPLED, n_rows // (2 * len(present))), 1)
        first = np.concatenate([order[labels[order] == label][:least] for label in present])
        return np.sort(np.concatenate([first, order[~np.isin(order, first)]])[:n_rows])

    def folds_of_sample(self, rows: Ints, n_folds: int) -> list[Split]:
        """As positions in `rows`. The gap still counts the time steps of all rows."""
        folds = replace(self.take(rows), gap=0).folds(n_folds)
        if not self.gap or self.times is None:
            return folds
        step = np.unique(self.times, return_inverse=True)[1][rows]
        return [
            replace(each, train=each.train[step[each.train] < step[each.test].min() - self.gap])
            for each in folds
        ]

    def growing_order(self) -> tuple[Ints, Ints]:
        """The rows in the order in which smaller samples take them, and where a sample may end.

        Those are the latest times, whole groups, or else rows in the classes' shares.
        """
        if self.times is None and self.groups is None:
            return stratified_order(strata(self.y), self.seed), np.arange(1, len(self.y) + 1)
        if self.groups is None:
            keys = -np.asarray(self.times)
        else:
            keys = np.random.default_rng(self.seed).random(self.groups.max() + 1)[self.groups]
        order = np.argsort(keys, kind="stable")
        return order, np.flatnonzero(np.diff(keys[order], append=np.inf)) + 1

    def _forward(self, split_steps: Callable[[Floats], Iterable[tuple[Ints, Ints]]]) -> list[Split]:
        """Rows of one time stay together, and come in order of time whatever the file's order."""
        assert self.times is not None
        order = np.argsort(self.times, kind="stable")
        steps, step_of = np.unique(self.times[order], return_inverse=True)
        return [
            Split(order[np.isin(step_of, train)], order[np.isin(step_of, test)], fold=fold)
            for fold, (train, test) in enumerate(split_steps(steps))
        ]

    def _seed_of(self, repeat: int) -> int:
        return self.seed if self.groups is None else self.seed + repeat

    def _split(self, splitters: Iterable[Any], per_repeat: int) -> list[Split]:
        with warnings.catch_warnings():
            # A class smaller than the number of folds gets one note when the Cell is planned.
            warnings.filterwarnings("ignore", "The least populated class|The number of unique cl")
            pairs = [pair for each in splitters for pair in each.split(self.y, self.y, self.groups)]
        return [Split(train, test, *divmod(i, per_repeat)) for i, (train, test) in enumerate(pairs)]


def _last_share(share: float, gap: int, steps: Floats) -> list[tuple[Ints, Ints]]:
    first_tested = len(steps) - math.ceil(share * len(steps))
    return [(np.arange(first_tested - gap), np.arange(first_tested, len(steps)))]
