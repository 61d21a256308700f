"""What a model says of rows whose truth it does not know."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.arrays import Floats, Ints

_SMOOTHING = 0.01  # keeps the logarithm of a pure leaf's share finite


class Decision(NamedTuple):
    predicted: NDArray[Any]
    scores: Floats  # (rows, classes); larger is more likely. For a number, (rows, 1) of it.
    # For one-vs-one: (rows, pairs of classes), positive where the later class of the pair wins.
    duels: Floats | None = None
    scores_are_probabilities: bool = False

    @classmethod
    def of_numbers(cls, values: Floats) -> "Decision":
        return cls(values, values[:, None])

    @classmethod
    def of_novelty(cls, scores: Floats) -> "Decision":
        """A row is novel where its score is above 0."""
        return cls((scores > 0).astype(np.int64), np.column_stack([-scores, scores]))

    def take(self, rows: slice) -> "Decision":
        duels = None if self.duels is None else self.duels[rows]
        return self._replace(predicted=self.predicted[rows], scores=self.scores[rows], duels=duels)

    def pairwise(self) -> Floats:
        """(rows, pairs of classes): how strongly the later class is preferred to the earlier."""
        if self.duels is not None:
            return self.duels
        scores = np.log(self.scores + _SMOOTHING) if self.scores_are_probabilities else self.scores
        earlier, later = np.triu_indices(scores.shape[1], 1)
        return np.asarray(scores[:, later] - scores[:, earlier])

    def preferences(self, truth: Ints) -> Floats | None:
        """See `Prediction.preferences`. None where the scores themselves rank the rows."""
        n_classes = self.scores.shape[1]
        if n_classes < 3 or self.scores_are_probabilities:
            return None
        if self.duels is None:
            return own_score_minus_others(self.scores, truth)
        signs = np.sign(truth[:, None] - np.arange(n_classes))
        return np.asarray(signs * np.take_along_axis(self.duels, pair_places(n_classes)[truth], 1))


def own_score_minus_others(scores: Floats, truth: Ints) -> Floats:
    return np.take_along_axis(scores, truth[:, None], axis=1) - scores


def pair_places(n_classes: int) -> Ints:
    """(classes, classes): the position of each pair among the duels."""
    places = np.zeros((n_classes, n_classes), dtype=np.int64)
    earlier, later = np.triu_indices(n_classes, 1)
    places[earlier, later] = places[later, earlier] = np.arange(len(earlier))
    return places
