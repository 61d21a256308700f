"""What the models of some outer folds rely on: importances, weights, shares and kept columns."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from harness.analysis.statistics.calibrated import OF_THE_SAMPLE, OF_THE_SPLITS
from harness.analysis.statistics.estimates import Interval, Z
from harness.analysis.statistics.scorecard import Scorecard
from harness.arrays import Floats
from harness.phrases import amount, counted, listed
from harness.results.record import FoldResult
from harness.scoring.metric import Metric
from harness.scoring.metrics import METRICS

_MOST_NAMED = 3


def importances(folds: list[FoldResult], card: Scorecard, metric: Metric) -> dict[str, Interval]:
    """By column, the most important first. Empty unless every fold has them, in one Metric."""
    found = [fold.importance for fold in folds if fold.importance]
    if len(found) < len(folds) or len({each.metric for each in found}) != 1:
        return {}
    metric = stand_in_metric(folds) or metric
    losses, n_repeats = np.array([each.losses for each in found]), len(card.repeats)
    of_rows = np.sum([each.variances for each in found], axis=0) * n_repeats / len(folds) ** 2
    of_splits = OF_THE_SAMPLE + OF_THE_SPLITS / n_repeats if card.is_cross_validated else 1.0
    # A column that moved no test row may still move the next one.
    variances = np.maximum(of_rows * of_splits, (metric.unit * n_repeats / len(card.rows)) ** 2)
    means, dispersion = losses.mean(axis=0), _dispersion(losses, n_repeats) * of_splits
    # As in Wilson's interval, each end is a true value from which the mean lies Z deviations away.
    lift = Z**2 * dispersion / 2
    halves = np.sqrt(Z**2 * (variances + dispersion * np.maximum(means, 0)) + lift**2)
    ends = np.column_stack([means, means + lift - halves, means + lift + halves])
    return {
        found[0].columns[k]: Interval(*map(float, ends[k]), pattern=metric.pattern)
        for k in np.argsort(-means, kind="stable")
    }


def _dispersion(losses: Floats, n_repeats: int) -> float:
    """The variance between models for each unit of importance. `losses` is (folds, columns).

    Another sample's model may rely on other columns, even on one that no fold's did. All columns
    together show how freely importance moves among them.
    """
    if len(losses) == 1:
        return 0.0
    between = losses.var(axis=0, ddof=1).sum() * n_repeats / len(losses)
    total = np.maximum(losses.mean(axis=0), 0).sum()
    return float(between / (max(total, between**0.5) or 1.0))


def stand_in_metric(folds: list[FoldResult]) -> Metric | None:
    """The one that the importances are in, if that is not the Cell's."""
    name = folds[0].importance and folds[0].importance.metric
    return METRICS[name] if name else None


def twins(folds: list[FoldResult], among: list[str]) -> dict[str, str]:
    """Those of these columns that are strongly correlated with another, each pair once."""
    known = {a: b for fold in folds if fold.importance for a, b in fold.importance.twins.items()}
    found: dict[str, str] = {}
    for name in among:
        if name in known and found.get(known[name]) != name:
            found[name] = known[name]
    return found


def weights(folds: list[FoldResult]) -> dict[str, dict[str, Interval]]:
    """By class and feature: the mean and the range over the folds, largest first.

    Only of features that every fold's model has among its largest.
    """
    found = [fold.importance.weights if fold.importance else {} for fold in folds]
    by_class = {}
    for label in (label for label in found[0] if all(label in each for each in found)):
        shared = [name for name in found[0][label] if all(name in each[label] for each in found)]
        values = {name: [each[label][name] for each in found] for name in shared}
        spans = {
            name: Interval(fmean(own), min(own), max(own), pattern=".3g")
            for name, own in values.items()
        }
        by_class[label] = dict(sorted(spans.items(), key=lambda pair: -pair[1].mean))
    return by_class


@dataclass(frozen=True)
class Kept:
    """The columns that `reduce=anova` or `rfe` kept in each fold."""

    lists: list[list[str]]

    @classmethod
    def of(cls, folds: list[FoldResult]) -> "Kept | None":
        lists = [fold.kept for fold in folds if fold.kept is not None]
        return cls(lists) if lists and len(lists) == len(folds) else None

    @property
    def shares(self) -> dict[str, float]:
        """The most often kept first."""
        counts = Counter(name for names in self.lists for name in names)
        return {name: count / len(self.lists) for name, count in counts.most_common()}

    def sentence(self) -> str:
        sizes = sorted(map(len, self.lists))
        size, shares = listed(map(str, (sizes[0], sizes[-1])), "to"), self.shares
        always = sum(share == 1 for share in shares.values())
        if always == len(shares):
            return f"Every outer fold kept the same {counted(always, 'column')}."
        return (
            f"The {len(self.lists)} outer folds kept {size} columns each, but {len(shares):,} "
            f"different ones in all; {always or 'none'} of them in every fold."
        )


@dataclass(frozen=True)
class KernelWeights:
    """Each column's share of a learnt kernel's distances, in the folds that chose that kernel."""

    by_fold: list[dict[str, float]]

    @classmethod
    def of(cls, folds: list[FoldResult]) -> "KernelWeights | None":
        by_fold = [fold.kernel_shares for fold in folds if fold.kernel_shares]
        return cls(by_fold) if by_fold else None

    @cached_property
    def shares(self) -> dict[str, Interval]:
        """The mean and the range, the largest first."""
        names = dict.fromkeys(name for fold in self.by_fold for name in fold)
        values = {name: [fold.get(name, 0.0) for fold in self.by_fold] for name in names}
        spans = {k: Interval(fmean(v), min(v), max(v), pattern=".1%") for k, v in values.items()}
        return dict(sorted(spans.items(), key=lambda pair: -pair[1].mean))

    def n_folds_above_even(self, name: str) -> int:
        return sum(fold.get(name, 0.0) * len(fold) > 1 for fold in self.by_fold)

    def sentence(self) -> str:
        top = [f"'{name}' ({each.mean:.0%})" for name, each in self.shares.items()][:_MOST_NAMED]
        text = f"Of {counted(len(self.shares), 'column')}, the kernel weighs {listed(top)} most."
        if (n_folds := len(self.by_fold)) == 1:
            return text
        steady = sum(self.n_folds_above_even(name) == n_folds for name in self.shares)
        return (
            f"{text} {steady or 'None'} had more than an even share in each of the {n_folds} "
            "outer folds with this kernel."
        )


def importance_sentence(found: dict[str, Interval], folds: list[FoldResult], who: str) -> str:
    clear = [name for name, each in found.items() if each.low > 0]
    top = [
        f"'{name}' ({amount(found[name].mean, '+' + found[name].pattern)})"
        for name in clear[:_MOST_NAMED]
    ]
    are_correlated = bool(twins(folds, list(found)[: max(len(clear), _MOST_NAMED)]))
    if not top:
        hidden = " Correlated columns can stand in for each other." if are_correlated else ""
        return f"No single column is shown to matter to {who}.{hidden}"
    more = f", of {len(clear):,} that clearly matter" if len(clear) > len(top) else ""
    doubt = (
        " Some are correlated with others, so the order is unreliable." if are_correlated else ""
    )
    if metric := stand_in_metric(folds):
        who = f"the {metric.title} of {who}"
    return f"Shuffling a column hurts {who} most for {listed(top)}{more}.{doubt}"
