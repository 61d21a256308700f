"""Inner products and distances between rows, dense or sparse."""

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import manhattan_distances

from harness.arrays import Features, Floats
from harness.kernels.kernel import row_blocks


def products(A: Features, B: Features) -> Floats:
    if not sparse.issparse(A):
        # For A @ A.T NumPy computes half and mirrors it, which on tall rows is the slower.
        return np.asarray(A @ (B.copy() if A is B and len(A) > 10 * A.shape[1] else B).T)
    values, columns = np.empty((A.shape[0], B.shape[0])), B.T.tocsr()
    for rows in row_blocks(*values.shape):  # a sparse product may be larger than the dense one
        values[rows] = (A[rows] @ columns).toarray()
    return values


def squared_norms(A: Features) -> Floats:
    if sparse.issparse(A):
        return np.asarray(A.multiply(A).sum(axis=1)).ravel()
    return np.asarray(np.einsum("ij,ij->i", A, A))


def squared_distances(A: Features, B: Features) -> Floats:
    """‖a − b‖² by one matrix product, with the entries that lost their digits done again."""
    from harness.kernels.loops import products_to_distances

    distances, norms = products(A, B), squared_norms(A)
    n_lost = products_to_distances(distances, norms, norms if A is B else squared_norms(B))
    if A is B:
        n_lost -= int(np.count_nonzero(distances.diagonal() < 0))
        np.fill_diagonal(distances, 0.0)
    for block in row_blocks(*distances.shape) if n_lost else ():
        rows, columns = np.divmod(np.flatnonzero(distances[block] < 0), B.shape[0])
        rows += block.start
        for part in row_blocks(len(rows), A.shape[1]):
            distances[rows[part], columns[part]] = squared_norms(A[rows[part]] - B[columns[part]])
    return distances


def l1_distances(A: Features, B: Features) -> Floats:
    from harness.kernels.loops import sums_of_gaps

    if sparse.issparse(A):
        return np.asarray(manhattan_distances(A, B))
    return sums_of_gaps(np.ascontiguousarray(A, float), np.ascontiguousarray(B.T, float))
