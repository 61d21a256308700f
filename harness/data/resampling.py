"""How rows are split. The outer loop, the inner loop and calibration all ask a Resampling."""

import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import (
    GroupKFold,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedShuffleSplit,
)

from harness.arrays import Floats, Ints
from harness.data.dataset import Dataset, strata, stratified_order
from harness.data.folds import Split
from harness.data.group_folds import class_of_groups, stratified_group_folds

CALIBRATION_FOLDS = 5
_LEAST_SAMPLED = 10  # rows of each class
_PANEL_PARTS = 3  # of the groups that span a fold's past and its test block, one part is tested
_MOSTLY = 0.9


@dataclass(frozen=True, eq=False)
class Resampling:
    """Some rows, with all that a split of them must respect. Its Splits are positions in them.

    Folds keep the classes' shares, and a group stays on one side. With times, each fold trains on
    the past and tests on the block that follows. With both, it tests other groups in that block.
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
            return max(len(np.unique(self.times)) - self.gap - 1, 0)
        return min(int(np.bincount(strata(self.y)).max()), self.n_units())

    def folds(self, n_folds: int, repeats: int = 1) -> list[Split]:
        """Shuffled folds. A further repeat leaves the earlier ones as they are."""
        if self.times is not None:
            return self.forward_folds(n_folds)
        if self.groups is None:
            kind = RepeatedStratifiedKFold if self.is_stratified else RepeatedKFold
            splitter = kind(n_splits=n_folds, n_repeats=repeats, random_state=self.seed)
            return self._split([splitter], n_folds)
        seeds = [self._seed_of(repeat) for repeat in range(repeats)]
        if not self.is_stratified:
            splitters = [GroupKFold(n_folds, shuffle=True, random_state=seed) for seed in seeds]
            return self._split(splitters, n_folds)
        with _without_tiny_class_warning():
            drawn = [stratified_group_folds(self.y, self.groups, n_folds, seed) for seed in seeds]
        return [
            Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold), repeat, fold)
            for repeat, fold_of in enumerate(drawn)
            for fold in range(n_folds)
        ]

    def forward_folds(self, n_folds: int, n_inner: int = 0) -> list[Split]:
        """TimeSeriesSplit's over the distinct times, or none if those are too few.

        The blocks shrink where the first one's past would be too short, after the gaps, to learn
        from and to hold `n_inner` folds of its own.
        """
        assert self.times is not None
        n_steps = len(np.unique(self.times))
        usable, size = n_steps - self.gap * (2 if n_inner else 1), n_steps // (n_folds + 1)
        if usable - n_folds * size < max(n_inner + 1, size // 2):
            size = min(usable // (n_folds + 1), (usable - n_inner - 1) // n_folds)
        if size < 1:
            return []
        starts = range(n_steps - n_folds * size, n_steps, size)
        return self._forward([(start, start + size) for start in starts], is_outer=n_inner > 0)

    def one_out(self) -> list[Split]:
        """Each group, or else each row, is a fold.

        Leaving it out takes its class below its share, so a model near the majority rule would
        always be wrong. One of each other class therefore leaves the training rows too (Austin,
        Pe'er and Korem 2025).
        """
        unit_of = self._units()
        units, rng = np.arange(unit_of.max() + 1), np.random.default_rng(self.seed)
        classes = class_of_groups(strata(self.y), unit_of)
        have_a_class = np.mean(classes[unit_of] == strata(self.y)) >= _MOSTLY
        members = [units[classes == label] for label in np.unique(classes) if have_a_class]
        splits = []
        for unit in units.tolist():
            others = [rng.choice(each) for each in members if len(each) > 2 and unit not in each]
            train = np.flatnonzero(~np.isin(unit_of, [unit, *others]))
            splits.append(Split(train, np.flatnonzero(unit_of == unit), fold=unit))
        return splits

    def held_out(self, share: float, repeats: int = 1) -> list[Split]:
        """One split for each repeat. With groups, `share` is a share of the groups."""
        if self.times is not None:
            n_steps = len(np.unique(self.times))
            return self._forward([(n_steps - math.ceil(share * n_steps), n_steps)])
        unit_of = self._units()
        classes, is_stratified = class_of_groups(strata(self.y), unit_of), self.is_stratified
        n_tested = math.ceil(share * len(classes))
        if self.groups is not None:
            n_tested = max(min(n_tested, len(classes) - 2), 1)  # tuning needs two groups
            counts = np.unique(classes, return_counts=True)[1]
            has_room = min(n_tested, len(classes) - n_tested) >= len(counts)
            is_stratified = is_stratified and has_room and counts.min() > 1
        kind = StratifiedShuffleSplit if is_stratified else ShuffleSplit
        pairs = kind(repeats, test_size=n_tested, random_state=self.seed).split(classes, classes)
        tested = [np.isin(unit_of, test) for _, test in pairs]
        return [Split(np.flatnonzero(~t), np.flatnonzero(t), k) for k, t in enumerate(tested)]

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
        keys = -np.asarray(self.times) if self.groups is None else self._group_lots()[self.groups]
        order = np.argsort(keys, kind="stable")
        return order, np.flatnonzero(np.diff(keys[order], append=np.inf)) + 1

    def _forward(self, blocks: list[tuple[int, int]], is_outer: bool = False) -> list[Split]:
        """`blocks` are ranges of time steps to test. Rows come in order of time."""
        assert self.times is not None
        order = np.argsort(self.times, kind="stable")
        step = np.unique(self.times[order], return_inverse=True)[1]
        splits: list[Split] = []
        for start, end in blocks:
            past, block = order[step < start - self.gap], order[(start <= step) & (step < end)]
            split = Split(past, block, fold=len(splits))
            if apart := self._with_groups_apart(split):
                splits.append(apart)
            elif not is_outer:  # one group is all there is, and tuning must make do with it
                splits.append(split)
        return splits

    def _with_groups_apart(self, split: Split) -> Split | None:
        """Tests the block's new groups, and a part of the others, whose past is then left out."""
        if self.groups is None:
            return split
        past, block = self.groups[split.train], self.groups[split.test]
        spanning = np.intersect1d(past, block)
        if len(np.unique(past)) < 2:
            spanning = spanning[:0]
        spanning = spanning[np.argsort(self._group_lots()[spanning])]
        held = spanning[split.fold % min(_PANEL_PARTS, max(len(spanning), 1)) :: _PANEL_PARTS]
        train = split.train[~np.isin(past, held)]
        test = split.test[~np.isin(block, self.groups[train])]
        return replace(split, train=train, test=test) if len(test) else None

    def _group_lots(self) -> Floats:
        """A seeded random number for each group."""
        assert self.groups is not None
        return np.random.default_rng(self.seed).random(int(self.groups.max()) + 1)

    def _units(self) -> Ints:
        """Each row's group, or else the row itself, numbered from 0."""
        if self.groups is None:
            return np.arange(len(self.y))
        return np.unique(self.groups, return_inverse=True)[1]

    def _seed_of(self, repeat: int) -> int:
        """With groups each repeat has a seed, which is no other seed's repeat."""
        if self.groups is None or not repeat:
            return self.seed
        return int(np.random.default_rng([self.seed, repeat]).integers(2**31))

    def _split(self, splitters: Iterable[Any], per_repeat: int) -> list[Split]:
        with _without_tiny_class_warning():
            pairs = [pair for each in splitters for pair in each.split(self.y, self.y, self.groups)]
        return [Split(train, test, *divmod(i, per_repeat)) for i, (train, test) in enumerate(pairs)]


@contextmanager
def _without_tiny_class_warning() -> Iterator[None]:
    """A class smaller than the number of folds gets one note when the Cell is planned."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique cl")
        yield
