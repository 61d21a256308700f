"""Which classes a learner takes for which."""

from dataclasses import dataclass

import numpy as np

from harness.arrays import Floats
from harness.results.record import FoldResult


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Floats  # true class x predicted class: weights, summed over all folds and repeats

    def recall(self, label: int) -> float | None:
        return self._share(label, self.counts[label])

    def precision(self, label: int) -> float | None:
        return self._share(label, self.counts[:, label])

    def _share(self, label: int, line: Floats) -> float | None:
        return float(line[label] / line.sum()) if line.any() else None


def confusion(folds: list[FoldResult], n_classes: int) -> Confusion:
    counts = np.zeros((n_classes, n_classes))
    for fold in folds:
        np.add.at(
            counts,
            (fold.truth, fold.predictions),
            1 if fold.row_weights is None else fold.row_weights,
        )
    return Confusion(counts)
