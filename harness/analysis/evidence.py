"""What the test rows alone say about a score's uncertainty, however well the folds agree.

Each test row has a weight in the mean fold score and a cost, which is what it adds to the loss.
Both are summed over independent units: the groups if there are any, else the rows, so a row that
several repeats test counts once.
"""

from itertools import permutations

import numpy as np
from scipy import special

from harness.arrays import Floats, Ints
from harness.results.record import FoldResult

Z = float(special.ndtri(0.975))


def n_groups(folds: list[FoldResult]) -> int | None:
    return len({group for fold in folds for group in fold.groups or ()}) or None


def effective_rows(folds: list[FoldResult], metric: str) -> float:
    """How many independent rows of equal weight the score is worth: for plain error, the rows."""
    weights = [_weights(fold, metric) for fold in folds]
    rows = 1 / _sum_of_squares(_by_row(folds, weights))
    if (count := n_groups(folds)) is None:
        return rows
    if count == 1:
        return 1.0
    shares, costs = _by_group(folds, weights), _by_group(folds, [_costs(f, metric) for f in folds])
    rate = float(np.mean([fold.scores[metric] or 0.0 for fold in folds]))
    if not 0 < rate < 1:  # nothing shows how alike a group's rows are, so assume the worst
        return 1 / _sum_of_squares(shares)
    # The variance under resampling of whole groups, in closed form. Few groups estimate it badly,
    # which Student's quantile allows for.
    variance = _sum_of_squares(costs - costs.sum() * shares) * count / (count - 1)
    variance *= (float(special.stdtrit(count - 1, 0.975)) / Z) ** 2
    return min(rows, rate * (1 - rate) / variance) if variance else rows


def discordance_variance(ours: list[FoldResult], theirs: list[FoldResult], metric: str) -> float:
    """The variance of a difference if each row or group could as well have favoured the other.

    For plain error it is McNemar's: discordant rows / rows². It counts at least one row, and one
    group where no row tells the two apart.
    """
    gaps = [_costs(a, metric) - _costs(b, metric) for a, b in zip(ours, theirs, strict=True)]
    weights = [_weights(fold, metric) for fold in ours]
    one_row = _sum_of_squares(_by_row(ours, weights)) ** 2
    variance = max(_sum_of_squares(_by_row(ours, gaps)), one_row)
    if n_groups(ours) is None:
        return variance
    if not any(gap.any() for gap in gaps):
        return _sum_of_squares(_by_group(ours, weights)) ** 2
    return max(variance, _sum_of_squares(_by_group(ours, gaps)))


def _weights(fold: FoldResult, metric: str) -> Floats:
    """They add up to 1. Class-wise metrics give each class an equal share."""
    if metric == "error":
        return np.full(len(fold.rows), 1 / len(fold.rows))
    counts = np.bincount(fold.truth)
    return np.asarray(1 / (np.count_nonzero(counts) * counts[fold.truth]), dtype=float)


def _costs(fold: FoldResult, metric: str) -> Floats:
    """Exact for the two errors, to first order for F1, and DeLong's placements for AUC."""
    truth, predictions = np.array(fold.truth), np.array(fold.predictions)
    if metric == "auc":
        return _misranked(truth, np.array(fold.decision_values))
    weights = _weights(fold, metric)
    if metric == "macro_f1":  # a mistake costs one class's recall and another's precision
        of_class = np.zeros(max(truth.max(), predictions.max()) + 1)
        of_class[truth] = weights
        weights = (weights + of_class[predictions]) / 2
    return np.where(truth != predictions, weights, 0.0)


def _misranked(truth: Ints, class_scores: Floats) -> Floats:
    """Each row's share of the pairs in the wrong order. A pair counts for both of its rows."""
    members = {label: np.flatnonzero(truth == label) for label in np.unique(truth)}
    pairs, costs = list(permutations(members, 2)), np.zeros(len(truth))
    for a, b in pairs:
        own, other = class_scores[members[a], a], class_scores[members[b], a]
        unit = 1 / (len(pairs) * len(own) * len(other))
        costs[members[a]] += unit * _count_below(-own, -other)
        costs[members[b]] += unit * _count_below(other, own)
    return costs


def _count_below(values: Floats, among: Floats) -> Floats:
    """A tie counts half."""
    ordered = np.sort(among)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2


def _by_row(folds: list[FoldResult], values: list[Floats]) -> Floats:
    return _totals([fold.rows for fold in folds], values)


def _by_group(folds: list[FoldResult], values: list[Floats]) -> Floats:
    return _totals([fold.groups or [] for fold in folds], values)


def _totals(units: list[list[int]], values: list[Floats]) -> Floats:
    return np.bincount(np.concatenate(units), np.concatenate(values)) / len(values)


def _sum_of_squares(values: Floats) -> float:
    return float(np.square(values).sum())
