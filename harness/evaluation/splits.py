"""A Dataset's outer and inner folds. They never depend on the Learner."""

import hashlib
from dataclasses import dataclass

import numpy as np

from harness.arrays import Ints
from harness.data.dataset import Dataset
from harness.data.folds import Split, most_folds, stratified_folds
from harness.errors import InputError
from harness.results.record import SplitsInfo


@dataclass(frozen=True, eq=False)
class Splits:
    outer: list[Split]
    inner: list[list[Split]]  # per outer fold; like `outer`, they hold positions in the Dataset
    info: SplitsInfo
    notes: tuple[str, ...]


def draw_splits(dataset: Dataset, n_outer: int, n_inner: int, repeats: int, seed: int) -> Splits:
    if dataset.splits:
        outer = list(dataset.splits)
        repeats = len({split.repeat for split in outer})
        n_outer = len(outer) // repeats
    else:
        _require_enough(dataset, np.arange(len(dataset)), "cv.outer", n_outer)
        outer = stratified_folds(dataset.y, dataset.groups, n_outer, seed, repeats)
    _require_rows(dataset, outer, "cv.outer")
    inner = [inner_folds(dataset, split, n_inner, seed) for split in outer]

    digest = hashlib.sha256()
    for split in (*outer, *(split for folds in inner for split in folds)):
        for side in (split.train, split.test):
            digest.update(np.append(side, -1).astype("<i8").data)
    info = SplitsInfo(
        hash=digest.hexdigest()[:16],
        outer=n_outer,
        inner=n_inner,
        repeats=repeats,
        seed=seed,
        given=bool(dataset.splits),
    )
    return Splits(outer, inner, info, _tiny_class_notes(dataset, n_outer))


def all_rows(dataset: Dataset) -> Split:
    """For a final fit. With no row held out, its test rows are its training rows."""
    return Split(np.arange(len(dataset)), np.arange(len(dataset)))


def whole_split(dataset: Dataset, n_outer: int, n_inner: int, repeats: int, seed: int) -> Splits:
    """In place of `draw_splits`, for fitting on all rows. Tiny data gets fewer inner folds."""
    whole = all_rows(dataset)
    n_inner = min(n_inner, most_folds(dataset.y, dataset.groups))
    inner = inner_folds(dataset, whole, n_inner, seed) if n_inner > 1 else [whole]
    info = SplitsInfo(
        hash=f"whole-{n_inner}", outer=1, inner=n_inner, repeats=1, seed=seed, given=False
    )
    return Splits([whole], [inner], info, ())


def seed_within(dataset: Dataset, split: Split, seed: int) -> int:
    """The seed for all that is drawn from a split's training rows."""
    return seed if dataset.groups is None else seed + split.repeat


def inner_folds(dataset: Dataset, outer: Split, n_folds: int, seed: int) -> list[Split]:
    rows, seed = outer.train, seed_within(dataset, outer, seed)
    _require_enough(dataset, rows, "cv.inner", n_folds)
    groups = None if dataset.groups is None else dataset.groups[rows]
    folds = [
        Split(rows[split.train], rows[split.test], outer.repeat, split.fold)
        for split in stratified_folds(dataset.y[rows], groups, n_folds, seed)
    ]
    _require_rows(dataset, folds, "cv.inner")
    return folds


def _require_enough(dataset: Dataset, rows: Ints, key: str, n_folds: int) -> None:
    most = most_folds(dataset.y[rows], None if dataset.groups is None else dataset.groups[rows])
    if n_folds > most:
        scarce = "rows per class" if dataset.groups is None else "groups or rows per class"
        fix = f"Set {key}={most} or less." if most > 1 else "It needs more data."
        raise InputError(f"'{dataset.name}' has too few {scarce} for {key}={n_folds}. {fix}")


def _require_rows(dataset: Dataset, splits: list[Split], key: str) -> None:
    if not all(len(split.train) and len(split.test) for split in splits):
        raise InputError(
            f"A fold of '{dataset.name}' would be empty. Lower {key}, or raise dataset.max_rows."
        )


def _tiny_class_notes(dataset: Dataset, n_folds: int) -> tuple[str, ...]:
    counts = dict(zip(dataset.classes, np.bincount(dataset.y), strict=True))
    tiny = [f"'{name}' ({count})" for name, count in counts.items() if count < n_folds]
    if not tiny:
        return ()
    return (f"Some test folds lack the classes with fewer than {n_folds} rows: {', '.join(tiny)}.",)
