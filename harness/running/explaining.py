"""Tunes an SVM and the tree on all rows, and gathers what shows how each decides."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from harness.analysis.labels import learner_label
from harness.arrays import Features, Floats
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.evaluation.cell import Cell
from harness.kernels.vectors import Linear, Mapped, Paraboloid
from harness.learners.geometry import mapped_weights, problem_geometries
from harness.learners.machines import SvmModel
from harness.learners.pipeline import Pipeline
from harness.learners.preprocessing import Encoder
from harness.learners.tree import PrunedTree
from harness.results.explanation import Explanation, FeatureSpace, Plane
from harness.running.pool import Pool
from harness.running.tuning import tune_on

_MESH = 160


def explain(svm_cell: Cell, tree_cell: Cell, pool: Pool) -> Explanation:
    dataset, rows = svm_cell.dataset, np.arange(len(svm_cell.dataset))
    svm, tree = (
        tune_on(cell.tuning, dataset, _folds(cell), pool).pipeline for cell in (svm_cell, tree_cell)
    )
    model = svm.model
    assert isinstance(model, SvmModel)
    assert isinstance(tree.model, PrunedTree)
    _, training, _ = svm_cell.tuning.prepare(dataset, Split(rows, rows[:0]), model.params)
    problems, weights = problem_geometries(model, training), mapped_weights(model)
    names = [column.name for column in dataset.columns]
    if weights is not None and type(model.kernel) is Linear:
        features = svm.preprocessor.feature_names(dataset.columns)
        for problem, w in zip(problems, weights.T, strict=True):
            problem.numbers.update(w=w.tolist(), features=features)

    in_plane = _is_planar(dataset) and model.kernel.takes == "vectors"
    feature_space = None
    if weights is not None and training.X.shape[1] == 2 and not isinstance(model.kernel, Linear):
        assert isinstance(model.kernel, Mapped)
        a, b = svm.preprocessor.feature_names(dataset.columns)
        lifted = isinstance(model.kernel, Paraboloid)
        axes = [a, b, f"{a}² + {b}²"] if lifted else [f"{a}²", f"{b}²"]
        feature_space = FeatureSpace(axes, _dense(model.kernel.features(training.X)), weights)
    first = tree.preprocessor.steps[0]
    units = first.units(dataset.columns) if isinstance(first, Encoder) else {}
    return Explanation(
        dataset=dataset.name,
        learner=learner_label(svm_cell.info),
        params=model.params,
        classes=dataset.classes,
        rows=dataset.rows,
        y=dataset.y,
        n_support=len(model.support),
        converged=model.converged,
        problems=problems,
        points=dataset.X if in_plane else _projection(training.X),
        axes=names if in_plane else ["first principal component", "second principal component"],
        plane=_plane(dataset.X, svm, model, tree) if in_plane else None,
        feature_space=feature_space,
        tree_params=tree.model.params,
        tree_rules=tree.model.rules(
            tree.preprocessor.feature_names(dataset.columns), units, dataset.classes
        ),
    )


def _folds(cell: Cell) -> list[Split]:
    """With one candidate there is nothing to tune, so no row is held out."""
    rows = np.arange(len(cell.dataset))
    return cell.splits.inner[0] if len(cell.info.candidates) > 1 else [Split(rows, rows)]


def _is_planar(dataset: Dataset) -> bool:
    numeric = all(column.categories is None for column in dataset.columns)
    is_dense = dataset.kind == "vectors" and not sparse.issparse(dataset.X)
    return is_dense and numeric and len(dataset.columns) == 2


def _plane(X: Floats, svm: Pipeline, model: SvmModel, tree: Pipeline) -> Plane:
    low, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
    pad = np.where(high > low, 0.08 * (high - low), 1.0)
    x, y = np.linspace(low - pad, high + pad, _MESH).T
    mesh = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    values = model.values(svm.preprocessor.transform(mesh)).reshape(_MESH, _MESH, -1)
    return Plane(x, y, values, *(each.decide(mesh)[0].reshape(_MESH, -1) for each in (svm, tree)))


def _projection(X: Features) -> Floats | None:
    """None for a single column, and where the SVM sees no vectors."""
    if X.dtype != float or min(X.shape) < 2 + sparse.issparse(X):
        return None
    return np.asarray(PCA(2, random_state=0).fit_transform(X))


def _dense(X: Features) -> Floats:
    return np.asarray(X.toarray() if sparse.issparse(X) else X)
