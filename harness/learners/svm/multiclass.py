"""Multiclass strategies: which binary problems to train, and how their values decide."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.arrays import Floats, Ints
from harness.scoring.decision import Decision


@dataclass(frozen=True)
class Problem:
    """A binary problem. Its decision value is positive for `positive`."""

    negative: int | None  # None stands for all other classes
    positive: int

    def sides(self, y: Ints) -> tuple[Ints, Ints]:
        """The negative rows and the positive rows."""
        negative = y != self.positive if self.negative is None else y == self.negative
        return np.flatnonzero(negative), np.flatnonzero(y == self.positive)

    def labelled(self, y: Ints) -> tuple[Ints, Floats]:
        """Its rows, the negative ones first, and their labels ±1."""
        rows = np.concatenate(self.sides(y))
        return rows, np.where(y[rows] == self.positive, 1.0, -1.0)

    def totals(self, by_class: Floats) -> tuple[float, float]:
        """The negative side's and the positive side's."""
        others = np.delete(by_class, self.positive).sum()
        negative = others if self.negative is None else by_class[self.negative]
        return float(negative), float(by_class[self.positive])

    def describe(self, classes: tuple[str, ...]) -> str:
        other = "the rest" if self.negative is None else f"'{classes[self.negative]}'"
        return f"'{classes[self.positive]}' against {other}"


@dataclass(frozen=True)
class Strategy:
    one_vs_one: bool
    # From decision values (..., problems) to predictions (...) and class scores (..., classes).
    combine: Callable[[Floats, int], tuple[NDArray[Any], Floats]]
    calibrated: bool = False  # the values are Platt's log-odds

    def decide(self, values: Floats, n_classes: int) -> Decision:
        duels = values if self.one_vs_one else None
        return Decision(*self.combine(values, n_classes), duels, self.calibrated)

    def largest_problem(self, class_counts: Any) -> int:
        """Its rows."""
        counts = np.sort(class_counts)
        return int((counts[-2:] if self.one_vs_one else counts).sum())

    def problem_rows(self, class_counts: Any) -> Ints:
        """The rows of each duel, or of any one class against the rest."""
        if self.one_vs_one:
            return np.array([a + b for a, b in combinations(class_counts, 2)])
        return np.array([sum(class_counts)])

    def problems(self, n_classes: int) -> list[Problem]:
        if self.one_vs_one:
            return [Problem(*pair) for pair in combinations(range(n_classes), 2)]
        return [Problem(None, positive) for positive in range(max(n_classes, 1))]


@cache
def _duel_signs(n_classes: int) -> Floats:
    """(duels, classes): +1 for a duel's positive class and −1 for its negative one."""
    negative, positive = np.triu_indices(n_classes, 1)
    return np.asarray(np.eye(n_classes)[positive] - np.eye(n_classes)[negative])


def _most_duels(values: Floats, n_classes: int) -> tuple[Ints, Floats]:
    signs = _duel_signs(n_classes)
    # As in LIBSVM, a value of exactly 0 goes to the later class, and a tied vote to the first.
    wins = (values >= 0).astype(np.float32) @ signs.astype(np.float32) + (signs < 0).sum(axis=0)
    return wins.argmax(axis=-1), values @ signs


def _largest_sum(values: Floats, n_classes: int) -> tuple[Ints, Floats]:
    sums = values @ _duel_signs(n_classes)
    return sums.argmax(axis=-1), sums


def _largest_value(values: Floats, n_classes: int) -> tuple[Ints, Floats]:
    return values.argmax(axis=-1), values


def _largest_posterior(log_odds: Floats, n_classes: int) -> tuple[Ints, Floats]:
    # Posteriors can round to 1 together; their log-odds still tell them apart.
    return log_odds.argmax(axis=-1), np.exp(-np.logaddexp(0, -log_odds))


def _the_value(values: Floats, n_classes: int) -> tuple[NDArray[Any], Floats]:
    return values[..., 0], values


STRATEGIES = {
    "ovo": Strategy(True, _most_duels),
    "ovo_sum": Strategy(True, _largest_sum),
    "ova": Strategy(False, _largest_value),
    "ova_prob": Strategy(False, _largest_posterior, calibrated=True),
}
REGRESSION = "regression"  # no strategy that a user can choose: its one machine gives the answer


def strategy_named(name: str) -> Strategy:
    return Strategy(False, _the_value) if name == REGRESSION else STRATEGIES[name]
