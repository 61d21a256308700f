"""From a Cell to the model that its tuning gives on all rows."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from harness.arrays import Floats, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.data.tables.roles import items
from harness.evaluation.cell import Cell
from harness.evaluation.nested import Tuning
from harness.learners.machines import SvmModel
from harness.learners.pipeline import Pipeline, fit_model
from harness.models.calibration import fit_calibration
from harness.models.classifier import Classifier
from harness.running.pools.pool import Pool
from harness.running.tuning import tune, tuning_folds


def train(cell: Cell, pool: Pool, probabilities: bool) -> Classifier:
    """Raises Infeasible or NoCandidate when no candidate can be fitted."""
    dataset, tuning = cell.dataset, cell.tuning
    folds = tuning_folds(dataset, cell.splits.info.inner, tuning.seed)
    tuned = tune(tuning, dataset, folds, pool)
    calibration = None
    if probabilities:
        params = tuning.learner.candidates[tuned.chosen]
        futures = [pool.submit(_held_out_scores, tuning, dataset, fold, params) for fold in folds]
        calibration = fit_calibration(
            np.concatenate([future.result() for future in futures]),
            np.concatenate([dataset.y[fold.test] for fold in folds]),
        )
    return Classifier(
        pipeline=_without_libsvm(tuned.pipeline),
        columns=dataset.columns,
        classes=dataset.classes,
        kind=dataset.kind,
        is_sparse=sparse.issparse(dataset.X),
        missing=tuple(items(cell.config["dataset"].get("missing"))),
        calibration=calibration,
    )


def _held_out_scores(tuning: Tuning, dataset: Dataset, fold: Split, params: Params) -> Floats:
    preprocessor, training, class_map = tuning.prepare(dataset, fold, params)
    pipeline = Pipeline(preprocessor, fit_model(tuning.learner, training, params), class_map)
    return pipeline.decide(dataset.X[fold.test])[1]


def _without_libsvm(pipeline: Pipeline) -> Pipeline:
    """An SVM's own coefficients give the same values, by matrix products, and outlast
    scikit-learn's versions."""
    if not isinstance(pipeline.model, SvmModel):
        return pipeline
    return replace(pipeline, model=replace(pipeline.model, estimators=[]))
