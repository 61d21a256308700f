"""Tests across datasets, in which a dataset is the unit (Demšar 2006)."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy import stats

from harness.analysis.statistics.estimates import ALPHA
from harness.arrays import Floats

Row = TypeVar("Row")

_DIGITS = 12  # scores that agree this far are tied
# On few datasets F is too eager: with 3 x 3 it would find a difference in 19% of pure noise.
_MOST_SHUFFLED = 20


@dataclass(frozen=True)
class Friedman:
    """Without a correction for ties, as in the paper, which errs on the side of no claim."""

    mean_ranks: list[float]  # 1 is best
    chi_square: float
    f: float  # Iman and Davenport's
    p: float
    by_permutation: bool  # whether p is a permutation test's, which was larger than F's


@dataclass(frozen=True)
class Record:
    """One learner against another, over the datasets that both have."""

    wins: int
    ties: int
    losses: int
    p: float  # Wilcoxon's signed-rank test, two-sided
    favourable: bool  # whether the signed ranks lean to the first learner


def friedman(losses: Floats) -> Friedman:
    """`losses` is datasets x learners, complete, and lower is better."""
    n, k = losses.shape
    ranks = stats.rankdata(losses.round(_DIGITS), axis=1)
    means = ranks.mean(axis=0)
    chi_square = float(12 * n / (k * (k + 1)) * np.square(means - (k + 1) / 2).sum())
    room = n * (k - 1) - chi_square
    f = (n - 1) * chi_square / room if room > 1e-9 else math.inf
    p = float(stats.f.sf(f, k - 1, (k - 1) * (n - 1)))
    shuffled = _shuffled_p(ranks) if n <= _MOST_SHUFFLED else 0.0
    return Friedman(means.tolist(), chi_square, f, max(p, shuffled), shuffled > p)


def _shuffled_p(ranks: Floats) -> float:
    """How often shuffling each dataset's ranks spreads their sums as far. Exact on small tables."""
    test = stats.permutation_test(
        ranks.T,
        lambda *learners, axis: sum(each.sum(axis) ** 2 for each in learners),
        permutation_type="samples",
        alternative="greater",
        batch=1000,
        rng=0,
    )
    return float(test.pvalue)


def critical_difference(n_datasets: int, n_learners: int, alpha: float = ALPHA) -> float:
    """Nemenyi's: two mean ranks that lie further apart differ."""
    q = float(stats.studentized_range.ppf(1 - alpha, n_learners, np.inf)) / math.sqrt(2)
    return q * math.sqrt(n_learners * (n_learners + 1) / (6 * n_datasets))


def record(gains: Floats) -> Record:
    """`gains` has one value per dataset, positive where the first learner is the better."""
    gains = gains.round(_DIGITS)
    wins, losses = int(np.sum(gains > 0)), int(np.sum(gains < 0))
    ranks = stats.rankdata(abs(gains))
    lean = float(np.sign(gains) @ ranks)
    p = _signed_rank_p(ranks[gains != 0], lean)
    return Record(wins, len(gains) - wins - losses, losses, p, lean > 0)


def _signed_rank_p(ranks: Floats, lean: float) -> float:
    """Exact, over all flips of sign. With ties SciPy lists the flips, which takes seconds."""
    doubled = np.rint(2 * ranks).astype(int)  # tied ranks end in a half
    chances = np.zeros(doubled.sum() + 1)  # of each sum of the positive ranks
    chances[0] = 1
    for rank in doubled:
        chances = (chances + np.roll(chances, rank)) / 2
    leans = np.arange(len(chances)) - doubled.sum() / 2
    return min(1.0, float(chances[abs(leans) >= abs(lean)].sum()))


def complete_block(present: Mapping[Row, Collection[str]]) -> tuple[list[Row], list[str]]:
    """Rows and columns without a gap, at least two columns, and as many entries as can be found.

    `present` holds each row's columns. It tries each row's columns and each column's rows, and
    prefers a block of several rows.
    """
    columns = list(dict.fromkeys(column for held in present.values() for column in held))
    sets = {row: frozenset(held) for row, held in present.items()}
    shared = [
        frozenset.intersection(*(held for held in sets.values() if column in held))
        for column in columns
    ]
    blocks = [
        ([row for row in sets if wanted <= sets[row]], [c for c in columns if c in wanted])
        for wanted in dict.fromkeys([*shared, *sets.values()])
        if len(wanted) > 1
    ]
    return max(blocks, key=lambda b: (len(b[0]) > 1, len(b[0]) * len(b[1])), default=([], []))
