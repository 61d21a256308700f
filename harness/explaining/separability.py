"""Whether hyperplanes separate a Dataset's classes."""

from itertools import combinations
from time import monotonic

import numpy as np

from harness.data.dataset import Dataset
from harness.learners.svm.multiclass import Problem
from harness.preprocessing.encoder import Encoder
from harness.solvers.primal import linearly_separable

SECONDS = 5.0
_FIRST_ROWS = 1000
_MOST_VALUES = 2_000_000


def is_linearly_separable(dataset: Dataset) -> tuple[bool | None, tuple[str, str] | None]:
    """For every pair of classes, and else a pair that overlaps. None if it takes too long."""
    if (
        dataset.kind != "vectors"
        or dataset.documents is not None
        or dataset.is_regression
        or dataset.is_novelty
    ):
        return None, None
    deadline, undecided = monotonic() + SECONDS, False
    categorical = np.array([column.categories is not None for column in dataset.columns])
    for pair in combinations(range(len(dataset.classes)), 2):
        rows, labels = Problem(*pair).labelled(dataset.y)
        # Where a sample overlaps so does the whole, and that is the usual answer.
        sample = np.random.default_rng(0).permutation(len(rows))[:_FIRST_ROWS]
        for part in (sample, np.arange(len(rows)))[: 1 + (len(rows) > _FIRST_ROWS)]:
            encoder, X = Encoder(categorical, "standard"), dataset.X[rows[part]]
            if monotonic() >= deadline or X.size > _MOST_VALUES:
                undecided = True
                break
            X = encoder.fit_transform(X, dataset.y[rows[part]])
            seconds = max(deadline - monotonic(), 0.01)
            separable = linearly_separable(X, labels[part], seconds)
            if separable is False:
                return False, (dataset.classes[pair[0]], dataset.classes[pair[1]])
            undecided |= separable is None
    return None if undecided else True, None
