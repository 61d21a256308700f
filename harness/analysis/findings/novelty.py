"""Which novel rows a detector finds, and which normal rows it doubts."""

from collections.abc import Sequence

import numpy as np

from harness.results.record import FoldResult


def shares_found(folds: Sequence[FoldResult]) -> dict[int, tuple[int, float]]:
    """By position in `DatasetInfo.labels`: a novel class's tested rows, and the share found."""
    rows, labels, said = (
        np.concatenate([getattr(fold, field) for fold in folds])
        for field in ("rows", "labels", "predictions")
    )
    weights = np.concatenate(
        [np.ones(len(f.rows)) if f.row_weights is None else f.row_weights for f in folds]
    )
    of_class = {int(label): labels == label for label in np.unique(labels) if label}
    return {
        label: (len(np.unique(rows[own])), float(np.average(said[own], weights=weights[own])))
        for label, own in of_class.items()
    }


def most_unusual(folds: Sequence[FoldResult]) -> list[tuple[int, float]]:
    """The normal rows' places in the source with their mean held-out scores, highest first."""
    rows = np.concatenate([fold.rows[fold.truth == 0] for fold in folds])
    scores = np.concatenate([fold.decision_values[fold.truth == 0, 1] for fold in folds])
    distinct, place = np.unique(rows, return_inverse=True)
    means = np.bincount(place, scores) / np.bincount(place)
    order = np.argsort(-means, kind="stable")
    return list(zip(distinct[order].tolist(), means[order].tolist(), strict=True))
