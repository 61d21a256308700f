"""Two dimensions in which to draw a Dataset, and what the models say over them."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from harness.arrays import Features, Floats
from harness.data.dataset import Dataset
from harness.learners.pipeline import Pipeline
from harness.learners.svm.machines import SvmModel
from harness.results.explanation import Plane

_MESH = 160

_Lift = Callable[[Floats], Features]  # from points in the picture to a model's inputs


def view(
    dataset: Dataset, svm: Pipeline, tree: Pipeline
) -> tuple[Floats | None, list[str], Plane | None]:
    """The rows as points, the axes' names, and a Plane if both models decide in that plane."""
    assert isinstance(svm.model, SvmModel)
    if svm.model.kernel.takes == "rows":
        return None, [], None
    if is_planar(dataset):
        lifts = svm.preprocessor.transform, tree.preprocessor.transform
        names = [column.name for column in dataset.columns]
        return dataset.X, names, _plane(dataset.X, svm.model, tree, *lifts)

    X, names = (
        svm.preprocessor.transform(dataset.inputs),
        svm.preprocessor.feature_names(dataset.columns),
    )
    if len(names) == 2 and names == tree.preprocessor.feature_names(dataset.columns):
        # The tree has the same two columns, but perhaps on another scale.
        points, trees = dense(X), dense(tree.preprocessor.transform(dataset.inputs))
        as_given = sparse.csr_matrix if sparse.issparse(X) else np.asarray
        affine = np.linalg.lstsq(_with_one(points), trees)[0]
        names = [f"{name}, preprocessed" for name in names]
        if (abs(_with_one(points) @ affine - trees) > 1e-6 * np.ptp(trees, axis=0).max()).any():
            return points, names, None  # as with ranks, which bend the tree's axes
        plane = _plane(points, svm.model, tree, as_given, lambda mesh: _with_one(mesh) @ affine)
        return points, names, plane
    if min(X.shape) < 2 + sparse.issparse(X):
        return None, [], None
    names = ["first principal component", "second principal component"]
    return PCA(2, random_state=0).fit_transform(X), names, None


def dense(X: Features) -> Floats:
    return np.asarray(X.toarray() if sparse.issparse(X) else X)


def is_planar(dataset: Dataset) -> bool:
    numeric = all(column.is_numeric for column in dataset.columns)
    is_dense = dataset.kind == "vectors" and not sparse.issparse(dataset.X)
    return is_dense and numeric and len(dataset.columns) == 2


def _with_one(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])


def mesh_over(points: Floats) -> tuple[Floats, Floats, Floats]:
    """Its coordinates along x and y, and all its points, with x varying fastest."""
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    pad = np.where(high > low, 0.08 * (high - low), 1.0)
    x, y = np.linspace(low - pad, high + pad, _MESH).T
    return x, y, np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def _plane(points: Floats, svm: SvmModel, tree: Pipeline, to_svm: _Lift, to_tree: _Lift) -> Plane:
    x, y, mesh = mesh_over(points)
    inputs = to_svm(mesh)
    classes = svm.decide(inputs)[0], tree.model.decide(to_tree(mesh))[0]
    values = svm.values(inputs).reshape(_MESH, _MESH, -1)
    return Plane(x, y, values, *(each.reshape(_MESH, _MESH) for each in classes))
