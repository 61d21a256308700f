"""Any model's class probabilities, as LIBSVM makes them.

Each pair of classes gets one of Platt's sigmoids. With more than two classes the pairs' answers are
coupled by the second method of Wu, Lin and Weng (2004).
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import expit

from harness.arrays import Floats, Ints
from harness.kernels.kernel import row_blocks
from harness.learners.platt import Sigmoids, fit_sigmoids
from harness.scoring.decision import Decision

_LEAST = 1e-7  # no pair is ever certain, so every probability has a logarithm


@dataclass(frozen=True, eq=False)
class PairSigmoids:
    sigmoids: Sigmoids  # one for each pair, giving the later class's log-odds

    def probabilities(self, decision: Decision) -> Floats:
        """(rows, classes)"""
        return from_log_odds(self.sigmoids.log_odds(decision.pairwise()), decision.scores.shape[1])


def from_log_odds(log_odds: Floats, n_classes: int) -> Floats:
    """From (rows, pairs) to (rows, classes)."""
    later = np.clip(expit(log_odds), _LEAST, 1 - _LEAST)
    if n_classes == 2:
        return np.hstack([1 - later, later])
    blocks = row_blocks(len(later), n_classes**2)
    return np.concatenate([_coupled(later[rows], n_classes) for rows in blocks])


def fit_pair_sigmoids(
    pairwise: Floats, truth: Ints, n_classes: int, weights: Floats | None = None
) -> Sigmoids:
    """`pairwise` is (..., rows, pairs) and out of fold, as from `Decision.pairwise`."""
    slope, offset = np.zeros((2, *pairwise.shape[:-2], 1, pairwise.shape[-1]))
    for pair, (earlier, later) in enumerate(combinations(range(n_classes), 2)):
        rows = np.flatnonzero((truth == earlier) | (truth == later))
        if len(rows):
            values, is_later = pairwise[..., rows, pair, None], 1.0 * (truth[rows, None] == later)
            own = None if weights is None else weights[rows]
            fitted = fit_sigmoids(values, is_later, own)
            # Folds whose models lean on unequal class shares can make worthless values look
            # reversed. A refitted model's are not, so they get the class shares alone.
            flat, is_sound = fit_sigmoids(0 * values, is_later, own), fitted.slope > 0
            slope[..., pair, None] = np.where(is_sound, fitted.slope, 0.0)
            offset[..., pair, None] = np.where(is_sound, fitted.offset, flat.offset)
    return Sigmoids(slope, offset)


def _coupled(later_wins: Floats, n_classes: int) -> Floats:
    """The p that adds up to 1 and minimises Σ (r_ji p_i − r_ij p_j)², where i beats j by r_ij."""
    earlier, later = np.triu_indices(n_classes, 1)
    wins = np.zeros((len(later_wins), n_classes, n_classes))
    wins[:, later, earlier], wins[:, earlier, later] = later_wins, 1 - later_wins
    system = np.ones((len(wins), n_classes + 1, n_classes + 1))
    system[:, :-1, :-1], system[:, -1, -1] = -wins * wins.transpose(0, 2, 1), 0.0
    system[:, range(n_classes), range(n_classes)] = np.square(wins).sum(axis=1)
    solved = np.linalg.solve(system, np.eye(n_classes + 1)[-1])[:, :-1]
    positive = np.maximum(solved, _LEAST**2)
    return np.asarray(positive / positive.sum(axis=1, keepdims=True))
