"""Which classes a learner takes for which."""

from dataclasses import dataclass

import numpy as np

from harness.arrays import Ints
from harness.results.record import FoldResult


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Ints  # true class x predicted class, summed over all outer folds and repeats

    def recall(self, label: int) -> float | None:
        return self._share(label, self.counts[label])

    def precision(self, label: int) -> float | None:
        return self._share(label, self.counts[:, label])

    def _share(self, label: int, line: Ints) -> float | None:
        return float(line[label] / line.sum()) if line.any() else None


def confusion(folds: list[FoldResult], n_classes: int) -> Confusion:
    counts = np.zeros((n_classes, n_classes), dtype=np.int64)
    for fold in folds:
        np.add.at(counts, (fold.truth, fold.predictions), 1)
    return Confusion(counts)
