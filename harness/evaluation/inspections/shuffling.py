"""What a fitted model says of rows in which one column is shuffled."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from harness.arrays import Features, Ints
from harness.data.dataset import Column, WithDocuments
from harness.learners.pipeline import Pipeline
from harness.learners.svm.machines import SvmModel
from harness.learners.tree import PrunedTree
from harness.scoring.decision import Decision

_VALUES_AT_ONCE = 2_000_000
_WIDE = 50  # features, past which it pays to change a kernel's base and not to compute it anew


def shuffled_decisions(
    pipeline: Pipeline, columns: Sequence[Column], rows: Features, orders: list[Ints]
) -> Iterator[tuple[int, Decision]]:
    """A column's position and a Decision for each order. Columns with no effect are left out."""
    model, origins = pipeline.model, pipeline.preprocessor.origins(columns)
    features: dict[str, list[int]] = {}
    used = model.used_features() if isinstance(model, PrunedTree) else range(len(origins or ()))
    for feature in used if origins else ():
        features.setdefault(origins[feature] if origins else "", []).append(feature)
    X: Features = rows.X if isinstance(rows, WithDocuments) else rows
    X = X.toarray() if sparse.issparse(X) else X
    varies = ~((X[0] == X) | (np.isnan(X) & np.isnan(X[0]))).all(axis=0)
    wanted = [k for k, c in enumerate(columns) if varies[k] and (not origins or c.name in features)]
    is_wide = len(origins or ()) > _WIDE
    if is_wide and isinstance(model, SvmModel) and _can_change_base(model, len(X)):
        own = {k: features[columns[k].name] for k in wanted}
        return _by_changing_the_base(pipeline, model, rows, own, orders)
    return _by_predicting_again(pipeline, rows, X, wanted, orders)


def _can_change_base(model: SvmModel, n_rows: int) -> bool:
    is_small = n_rows * len(model.support) <= _VALUES_AT_ONCE
    return model.kernel.base_is_a_sum and is_small and not sparse.issparse(model.support_vectors)


def _by_changing_the_base(
    pipeline: Pipeline,
    model: SvmModel,
    rows: Features,
    features: dict[int, list[int]],
    orders: list[Ints],
) -> Iterator[tuple[int, Decision]]:
    """The base is a sum over the features, so a shuffle only swaps that column's terms."""
    X, centres, kernel = pipeline.preprocessor.transform(rows), model.support_vectors, model.kernel
    base, coefficients = kernel.base(X, centres, model.params), model.coefficients().toarray()
    offsets = np.array([machine.b for machine in model.machines])
    for position, own in features.items():
        terms = sum(kernel.terms(X[:, k, None], centres[:, k]) for k in own)
        for order in orders:
            changed = base + (np.take(terms, order, axis=0) - terms)
            values = kernel.apply(changed, model.params, changed) @ coefficients + offsets
            yield position, pipeline.finished(model.decide_by(values))


def _by_predicting_again(
    pipeline: Pipeline, rows: Features, X: Features, positions: list[int], orders: list[Ints]
) -> Iterator[tuple[int, Decision]]:
    """Many shuffled copies in one call, since on few rows a call costs more than its rows."""
    jobs = [(position, order) for position in positions for order in orders]
    step, n_rows = max(1, _VALUES_AT_ONCE // X.size), len(X)
    step = 1 if isinstance(rows, WithDocuments) else step  # X does not show how large texts are
    for start in range(0, len(jobs), step):
        batch = jobs[start : start + step]
        copies = np.tile(X, (len(batch), 1, 1))
        for copy, (position, order) in zip(copies, batch, strict=True):
            copy[:, position] = X[order, position]
        stacked: Features = copies.reshape(-1, X.shape[1])
        if isinstance(rows, WithDocuments):
            stacked = WithDocuments(stacked, rows.documents)
        decision = pipeline.decide(sparse.csr_matrix(stacked) if sparse.issparse(rows) else stacked)
        for k, (position, _) in enumerate(batch):
            yield position, decision.take(slice(k * n_rows, (k + 1) * n_rows))
