"""Whether a target runs in streaks: rows that are close in time agree more than others do."""

import numpy as np

from harness.arrays import Bools, Floats, Ints

# How far rows up to so many places apart must agree beyond chance, from 0 to 1. The longer reach
# finds a slow drift under much noise.
_LEAST_AGREEMENT = {1: 0.15, 10: 0.08}
_LEAST_SHARED = 0.2  # the same, between the rows of different subjects
_N_SHUFFLES = 999  # of which none may do as well
_FEW_ROWS = 2_000  # with more, such agreement is no chance


def streakiness(scores: Floats, times: Floats, series: Ints | None = None) -> float:
    """The agreement of neighbours in time, or 0 if it is slight or may be chance.

    `scores` are `target_scores`. With `series`, a row's neighbours are those of its own series,
    and a series' own level does not count.
    """
    if series is None:
        scores = scores[_in_order(times)]
    else:
        order = np.lexsort((times, series))
        scores = _less_means(scores, series)[order]
    found = (_agreement(scores, reach, least) for reach, least in _LEAST_AGREEMENT.items())
    return max(found)


def shared_streakiness(scores: Floats, times: Floats, subjects: Ints, is_counter: bool) -> float:
    """The same between subjects, as when all of them feel one season or one market."""
    subjects = np.unique(subjects, return_inverse=True)[1]
    rest = _less_means(scores, subjects) if len(scores) >= 3 * (subjects.max() + 1) else scores
    if is_counter:  # a course that each subject runs from its own start can be learnt
        rest = _less_trend(rest, times)
    if _is_little(rest, scores):
        return 0.0
    order = _in_order(times)
    return _agreement(rest[order], 1, _LEAST_SHARED, np.diff(subjects[order]) != 0)


def only_follows(scores: Floats, times: Floats) -> bool:
    """Whether the target is a smooth curve in `times` plus noise, as it may be in any quantity."""
    ranks = np.unique(times, return_inverse=True)[1].astype(float)
    rests = (_less_trend(scores, along) for along in (times, ranks))
    return any(_is_little(rest, scores) or not streakiness(rest, times) for rest in rests)


def is_sorted_by_class(y: Ints, times: Floats) -> bool:
    return bool(np.count_nonzero(np.diff(y[_in_order(times)])) < len(np.unique(y)))


def _in_order(times: Floats) -> Ints:
    """Rows of one time are shuffled, since a file may be sorted by class."""
    return np.lexsort((np.random.default_rng(0).random(len(times)), times))


def _less_trend(scores: Floats, times: Floats) -> Floats:
    trend = np.vander((times - times.mean()) / times.std(), 4)
    return np.asarray(scores - trend @ np.linalg.lstsq(trend, scores)[0])


def _is_little(rest: Floats, scores: Floats) -> bool:
    return bool(np.square(rest).sum() < 0.1 * np.square(scores).sum())


def _less_means(scores: Floats, codes: Ints) -> Floats:
    sizes = np.bincount(codes)[codes]
    means = np.column_stack([np.bincount(codes, column)[codes] / sizes for column in scores.T])
    return np.asarray(scores - means)


def _agreement(scores: Floats, reach: int, least: float, counted: Bools | None = None) -> float:
    """`counted` picks among the pairs of adjacent rows."""
    spread = np.square(scores).sum(axis=1).mean()
    if spread < 1e-9 or len(scores) < 5 * reach or (counted is not None and counted.sum() < 10):
        return 0.0

    def of(ordered: Floats) -> float:
        sums = np.cumsum(ordered, axis=0)
        products = (ordered[:-reach] * (sums[reach:] - sums[:-reach])).sum(axis=1)
        return float((products if counted is None else products[counted]).mean() / reach / spread)

    if (found := of(scores)) < least:
        return 0.0
    rng = np.random.default_rng(0)
    n_shuffles = _N_SHUFFLES if len(scores) <= _FEW_ROWS else _N_SHUFFLES // 20
    shuffled = (of(scores[rng.permutation(len(scores))]) for _ in range(n_shuffles))
    return 0.0 if any(each >= found - 1e-12 for each in shuffled) else found
