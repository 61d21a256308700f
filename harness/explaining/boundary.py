"""Fits a one-class SVM on all normal rows, and gathers what shows its boundary."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from harness.arrays import Floats
from harness.data.dataset import Dataset
from harness.evaluation.cell import Cell
from harness.explaining.planes import dense, is_planar, mesh_over
from harness.learners.pipeline import Pipeline
from harness.learners.svm.one_class import OneClassModel
from harness.preprocessing.ranks import BesideRanks
from harness.preprocessing.step import Preprocessor
from harness.results.cell_names import learner_label
from harness.results.explanation import Boundary
from harness.running.final_fit import tune
from harness.running.pools.pool import Pool

_View = tuple[Floats | None, list[str], Pipeline | None]


def explain_boundary(cell: Cell, pool: Pool) -> Boundary:
    dataset, learner = cell.dataset, cell.tuner.learner
    pipeline = tune(cell.tuner, dataset, cell.splits.inner[0], pool).pipeline
    model, alpha = pipeline.model, np.zeros(len(dataset))
    assert isinstance(model, OneClassModel)
    alpha[np.flatnonzero(dataset.y == 0)[model.support]] = model.beta
    points, axes, in_plane = _view(dataset, pipeline) if learner.own_recipe else (None, [], None)
    plane = None
    if points is not None and in_plane:
        x, y, mesh = mesh_over(points)
        plane = x, y, in_plane.decide(mesh).scores[:, 1].reshape(len(y), len(x))
    return Boundary(
        dataset=dataset.name,
        learner=learner_label(cell.info),
        params=model.kernel_params,
        converged=model.converged,
        numbers={**model.size(), "rho": model.rho, "cut": pipeline.cut},
        rows=dataset.rows,
        y=dataset.y,
        scores=pipeline.decide(learner.inputs(dataset)).scores[:, 1],
        alpha=alpha,
        points=points,
        axes=axes,
        plane=plane,
    )


def _view(dataset: Dataset, pipeline: Pipeline) -> _View:
    """The rows as points, the axes' names, and what scores such points if it decides on them."""
    if is_planar(dataset):
        return dataset.X, [column.name for column in dataset.columns], pipeline
    steps = pipeline.preprocessor.steps
    count = len(steps) - isinstance(steps[-1], BesideRanks)
    before, after = Preprocessor(steps[:count]), Preprocessor(steps[count:])
    X, names = before.transform(dataset.inputs), before.feature_names(dataset.columns)
    if len(names) == 2:
        names = [f"{name}, preprocessed" for name in names]
        return dense(X), names, replace(pipeline, preprocessor=after)
    if min(X.shape) < 2 + sparse.issparse(X):
        return None, [], None
    names = ["first principal component", "second principal component"]
    return PCA(2, random_state=0).fit_transform(X), names, None
