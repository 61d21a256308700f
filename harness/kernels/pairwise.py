"""Inner products and distances between rows, dense or sparse."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import manhattan_distances

from harness.arrays import Features, Floats
from harness.kernels.kernel import row_blocks


def products(A: Features, B: Features) -> Floats:
    values = A @ B.T
    return np.asarray(values.toarray() if sparse.issparse(values) else values)


def squared_norms(A: Features) -> Floats:
    if sparse.issparse(A):
        return np.asarray(A.multiply(A).sum(axis=1)).ravel()
    return np.asarray(np.einsum("ij,ij->i", A, A))


def squared_distances(A: Features, B: Features) -> Floats:
    """‖a − b‖² by one matrix product, with the entries that lost their digits done again."""
    scale = squared_norms(A)[:, None] + squared_norms(B)
    distances = products(-2 * A, B)
    distances += scale
    scale *= 1e-5
    rows, columns = np.divmod(np.flatnonzero(distances < scale), B.shape[0])
    for part in row_blocks(len(rows), A.shape[1]):
        distances[rows[part], columns[part]] = squared_norms(A[rows[part]] - B[columns[part]])
    return distances


def l1_distances(A: Features, B: Features) -> Floats:
    return np.asarray(manhattan_distances(A, B) if sparse.issparse(A) else cdist(A, B, "cityblock"))
