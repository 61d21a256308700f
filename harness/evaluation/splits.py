"""A Dataset's outer and inner folds. They never depend on the Learner."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import structs

from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.errors import InputError
from harness.evaluation.novel_rows import with_novel_rows
from harness.results.record import Design, SplitsInfo

_MOST_FOLDS, _USUAL_FOLDS = 2000, 5
_Folds = Annotated[int, msgspec.Meta(ge=2)]


class _TooManyFolds(InputError):
    """Fewer may fit."""


class CrossValidation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `cv` keys."""

    outer: _Folds | Literal["loo"]
    inner: _Folds
    repeats: Annotated[int, msgspec.Meta(ge=1, le=1000)]
    test_share: Annotated[float, msgspec.Meta(gt=0, lt=1)] | None = None
    gap: Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)] = 0
    # scikit-learn splitters in place of our folds. Only Python can give them.
    outer_splitter: Any = None
    inner_splitter: Any = None


@dataclass(frozen=True, eq=False)
class Splits:
    cv: CrossValidation  # as it was asked for
    seed: int
    design: Design
    given: bool  # the source dictated the outer folds
    outer: list[Split]
    inner: list[list[Split]]  # per outer fold; like `outer`, they hold positions in the Dataset
    notes: tuple[str, ...] = ()
    tune_rows: int | None = None  # the inner folds divide a sample of this size; None is all rows

    @cached_property
    def info(self) -> SplitsInfo:
        repeats = len({split.repeat for split in self.outer})
        return SplitsInfo(
            hash=_hash(self.outer, self.inner),
            outer=len(self.outer) // repeats,
            inner=len(self.inner[0]),
            repeats=repeats,
            seed=self.seed,
            given=self.given,
            design=self.design,
            test_share=self.cv.test_share,
            gap=self.cv.gap,
            tune_rows=self.tune_rows,
        )

    @cached_property
    def hashes_with_fewer_repeats(self) -> list[str]:
        """Of the Splits that these begin with, the longest first."""
        lengths = range(len(self.outer) - self.info.outer, 0, -self.info.outer)
        return [] if self.given else [_hash(self.outer[:n], self.inner[:n]) for n in lengths]


def draw_splits(
    dataset: Dataset, cv: CrossValidation, seed: int, tune_rows: int | None = None
) -> Splits:
    """Time, and groups that the user did not ask for, get as many folds as they allow."""
    if dataset.is_novelty and dataset.y.any():
        return _of_normal_rows(dataset, cv, seed)
    resampling, errors = Resampling.of(dataset, seed), []
    asked, notes = _without_shuffling(dataset, cv)
    for fewer in _with_fewer_folds(dataset, resampling, asked):
        try:
            splits = _draw(dataset, resampling, fewer, tune_rows)
        except _TooManyFolds as error:
            errors.append(error)
        else:
            return replace(
                splits, cv=cv, notes=(*notes, *_fewer_notes(asked, fewer), *splits.notes)
            )
    raise errors[0]


def _of_normal_rows(dataset: Dataset, cv: CrossValidation, seed: int) -> Splits:
    normal = all_rows(dataset).train
    splits = draw_splits(dataset.take(normal), cv, seed)

    def among_all(folds: list[Split]) -> list[Split]:
        return [replace(each, train=normal[each.train], test=normal[each.test]) for each in folds]

    outer, notes = with_novel_rows(dataset, among_all(splits.outer))
    inner = list(map(among_all, splits.inner))
    return replace(splits, outer=outer, inner=inner, notes=(*splits.notes, *notes))


def _without_shuffling(dataset: Dataset, cv: CrossValidation) -> tuple[CrossValidation, list[str]]:
    """Folds in time have one order, and can neither be repeated nor leave one row out."""
    if not dataset.time or dataset.splits or (cv.repeats == 1 and cv.outer != "loo"):
        return cv, []
    if cv.outer_splitter is not None:
        return cv, []
    key = "cv.repeats" if cv.repeats > 1 else "cv.outer=loo"
    if not dataset.time.is_found:
        raise InputError(
            f"dataset.time fixes the folds' order, so {key} has no place. Raise cv.outer."
        )
    outer = _USUAL_FOLDS if cv.outer == "loo" else cv.outer
    note = f"The folds go forward in time, so {key} has no effect."
    return structs.replace(cv, repeats=1, outer=outer), [note]


def _with_fewer_folds(
    dataset: Dataset, resampling: Resampling, cv: CrossValidation
) -> Iterator[CrossValidation]:
    """As it was asked for, and then with fewer inner folds, and fewer outer ones."""
    yield cv
    if not (dataset.time or dataset.tested_on or cv.outer == "loo"):
        return
    most = resampling.most_folds()
    is_fixed = cv.outer == "loo" or cv.test_share or dataset.splits or cv.outer_splitter
    for outer in [cv.outer] if is_fixed else range(min(int(cv.outer), most), 1, -1):
        for inner in range(min(cv.inner, most), 1, -1):
            yield structs.replace(cv, outer=outer, inner=inner)


def _fewer_notes(asked: CrossValidation, drawn: CrossValidation) -> list[str]:
    keys = [key for key in ("outer", "inner") if getattr(asked, key) != getattr(drawn, key)]
    values = " and ".join(f"cv.{key}={getattr(drawn, key)}" for key in keys)
    return [f"The data allows no more folds than {values}."] if keys else []


def _draw(
    dataset: Dataset, resampling: Resampling, cv: CrossValidation, tune_rows: int | None
) -> Splits:
    design, outer = _outer_folds(dataset, resampling, cv)
    _require_rows(dataset, outer, "cv.outer")
    tune_rows = _if_fewer(tune_rows, outer)
    if cv.inner_splitter is None:
        inner = [inner_folds(dataset, resampling, split, cv.inner, tune_rows) for split in outer]
    else:
        samples = [_sampled(resampling, split, tune_rows) for split in outer]
        inner = [_by_splitter(cv.inner_splitter, dataset, sample) for sample in samples]
    is_given = bool(dataset.splits) or cv.outer_splitter is not None
    learns_classes = not (dataset.is_regression or dataset.is_novelty)
    notes = _tiny_class_notes(dataset, outer) if design == "folds" and learns_classes else ()
    return Splits(cv, resampling.seed, design, is_given, outer, inner, notes, tune_rows)


def all_rows(dataset: Dataset) -> Split:
    """For a final fit. With no row held out, its test rows are its training rows."""
    rows = np.flatnonzero(dataset.y == 0) if dataset.is_novelty else np.arange(len(dataset))
    return Split(rows, rows)


def whole_split(
    dataset: Dataset, cv: CrossValidation, seed: int, tune_rows: int | None = None
) -> Splits:
    """In place of `draw_splits`, for fitting on all rows. Tiny data gets fewer inner folds."""
    resampling, whole = Resampling.of(dataset, seed), all_rows(dataset)
    n_inner = min(cv.inner, resampling.within(whole).most_folds())
    inner = inner_folds(dataset, resampling, whole, n_inner, tune_rows) if n_inner > 1 else [whole]
    return Splits(cv, seed, "folds", False, [whole], [inner], (), _if_fewer(tune_rows, [whole]))


def inner_folds(
    dataset: Dataset,
    resampling: Resampling,
    outer: Split,
    n_folds: int,
    tune_rows: int | None = None,
) -> list[Split]:
    rows, within = outer.train, resampling.within(outer)
    _require_enough(dataset, within, "cv.inner", n_folds)
    if tune_rows and tune_rows < len(rows):
        sample = within.sample(tune_rows)
        if replace(within.take(sample), gap=0).most_folds() < n_folds:
            raise _TooManyFolds(
                f"tune_rows={tune_rows} leaves too little of '{dataset.name}' for "
                f"cv.inner={n_folds}. Raise it."
            )
        rows, drawn = rows[sample], within.folds_of_sample(sample, n_folds)
    else:
        drawn = within.folds(n_folds)
    folds = [Split(rows[each.train], rows[each.test], outer.repeat, each.fold) for each in drawn]
    _require_rows(dataset, folds, "cv.inner")
    return folds


def _if_fewer(tune_rows: int | None, outer: list[Split]) -> int | None:
    return tune_rows if tune_rows and tune_rows < max(len(s.train) for s in outer) else None


def _sampled(resampling: Resampling, outer: Split, tune_rows: int | None) -> Split:
    """With only the training rows that the search may use."""
    if not tune_rows or tune_rows >= len(outer.train):
        return outer
    return replace(outer, train=outer.train[resampling.within(outer).sample(tune_rows)])


def _outer_folds(
    dataset: Dataset, resampling: Resampling, cv: CrossValidation
) -> tuple[Design, list[Split]]:
    if dataset.splits:
        if cv.test_share:
            raise InputError(f"'{dataset.name}' comes with its own folds. Remove cv.test_share.")
        return "folds", list(dataset.splits)
    if cv.outer_splitter is not None:
        return "folds", _by_splitter(cv.outer_splitter, dataset, all_rows(dataset))
    if cv.test_share:
        try:
            return "held_out", resampling.held_out(cv.test_share, cv.repeats)
        except ValueError as error:
            raise InputError(
                f"cv.test_share={cv.test_share:g} cannot split '{dataset.name}': {error}"
            ) from error
    if dataset.time:
        if len(folds := resampling.forward_folds(int(cv.outer), cv.inner)) < 2:
            raise _too_few_times(dataset, resampling, "cv.outer", int(cv.outer))
        return "forward", folds
    if cv.outer == "loo" or (
        cv.outer > resampling.most_folds() and cv.outer in (len(dataset), resampling.n_units())
    ):
        if cv.repeats > 1:
            raise InputError("Leave-one-out has no random folds to repeat. Remove cv.repeats.")
        if not 2 <= resampling.n_units() <= _MOST_FOLDS:
            raise InputError(
                f"cv.outer=loo takes 2 to {_MOST_FOLDS:,} rows or groups, and '{dataset.name}' has "
                f"{resampling.n_units():,}. Give a number of folds, such as cv.outer=10."
            )
        return "one_out", resampling.one_out()
    _require_enough(dataset, resampling, "cv.outer", cv.outer)
    return "folds", resampling.folds(cv.outer, cv.repeats)


def _by_splitter(splitter: Any, dataset: Dataset, within: Split) -> list[Split]:
    """Of the training rows of `within`. A new repeat begins where a row is tested again."""
    rows, splits, tested = within.train, list[Split](), np.zeros(len(dataset), dtype=bool)
    groups = None if dataset.groups is None else dataset.groups[rows]
    try:
        pairs = list(splitter.split(dataset.X[rows], dataset.y[rows], groups))
    except ValueError as error:
        raise InputError(f"{splitter!r} cannot split '{dataset.name}': {error}") from error
    repeat, fold = 0, 0
    for train, test in ((rows[train], rows[test]) for train, test in pairs):
        if np.isin(test, train).any():
            raise InputError(f"{splitter!r} has a row among both its training and its test rows.")
        if tested[test].any():
            repeat, fold, tested[:] = repeat + 1, 0, False
        splits.append(Split(train, test, repeat, fold))
        fold, tested[test] = fold + 1, True
    _require_rows(dataset, splits or [Split(rows[:0], rows[:0])], "the splitter's folds")
    return splits


def _hash(outer: list[Split], inner: list[list[Split]]) -> str:
    digest = hashlib.sha256()
    for split in (*outer, *(split for folds in inner for split in folds)):
        for side in (split.train, split.test):
            digest.update(np.append(side, -1).astype("<i8").data)
    return digest.hexdigest()[:16]


def _require_enough(dataset: Dataset, resampling: Resampling, key: str, n_folds: int) -> None:
    if dataset.time and n_folds > resampling.most_folds():
        raise _too_few_times(dataset, resampling, key, n_folds)
    if n_folds > (most := resampling.most_folds()):
        scarce = "rows per class" if dataset.n_groups is None else "groups or rows per class"
        scarce = scarce.replace("rows per class", "normal rows") if dataset.is_novelty else scarce
        scarce = scarce if dataset.classes else scarce.removesuffix(" per class")
        other_way = ", or cv.outer=loo" if key == "cv.outer" else ""
        fix = f"Set {key}={most} or less{other_way}." if most > 1 else "It needs more data."
        if dataset.classes and all(label.isdigit() for label in dataset.classes):
            fix += " If the target is an amount, set task=regression."
        raise _TooManyFolds(f"'{dataset.name}' has too few {scarce} for {key}={n_folds}. {fix}")


def _too_few_times(dataset: Dataset, resampling: Resampling, key: str, n_folds: int) -> InputError:
    with_gap = f" with cv.gap={resampling.gap}" if resampling.gap else ""
    fix = "Lower cv.gap" if resampling.gap else "It needs more times, or dataset.time=none"
    return _TooManyFolds(
        f"'{dataset.name}' has too few times for {key}={n_folds}{with_gap}, or for fewer. {fix}."
    )


def _require_rows(dataset: Dataset, splits: list[Split], key: str) -> None:
    if not all(len(split.train) and len(split.test) for split in splits):
        raise _TooManyFolds(
            f"A fold of '{dataset.name}' would be empty. Lower {key}, or raise dataset.max_rows."
        )


def _tiny_class_notes(dataset: Dataset, outer: list[Split]) -> tuple[str, ...]:
    n_folds = sum(split.repeat == outer[0].repeat for split in outer)
    counts = dict(zip(dataset.classes, np.bincount(dataset.y), strict=True))
    tiny = [f"'{name}' ({count})" for name, count in counts.items() if count < n_folds]
    if not tiny:
        return ()
    return (f"Some test folds lack the classes with fewer than {n_folds} rows: {', '.join(tiny)}.",)
