"""Tunes an SVR and the tree on all rows, and gathers what shows the tube."""

import numpy as np

from harness.evaluation.cell import Cell
from harness.evaluation.splits import all_rows
from harness.explaining.fitting import by_config_key, fit_both, tree_rules
from harness.learners.svm.machines import SvmModel
from harness.results.cell_names import axes_label
from harness.results.explanation import Tube
from harness.running.pools.pool import Pool
from harness.scoring.targets import LogScale, TargetScale

_MESH = 400


def explain_tube(svm_cell: Cell, tree_cell: Cell, pool: Pool) -> Tube:
    dataset, (svm, tree) = svm_cell.dataset, fit_both(svm_cell, tree_cell, pool)
    model, scale = svm.model, svm.class_map
    assert isinstance(model, SvmModel)
    assert isinstance(scale, TargetScale)
    _, training, _ = svm_cell.tuner.prepare(dataset, all_rows(dataset), model.params)
    (machine,), fitted = model.machines, svm.finished(model.decide(training.X)).predicted
    beta, is_bounded = np.zeros(len(dataset)), np.isin(np.arange(len(dataset)), machine.bounded())
    beta[machine.support] = machine.beta
    is_log = isinstance(scale, LogScale)
    misses = abs(np.log(dataset.y / fitted) if is_log else dataset.y - fitted)
    if "epsilon" in model.params:
        epsilon = model.params["epsilon"] * scale.deviation
    else:  # ν-SVR finds it: the rows that are not bounded lie on the tube's edge, or inside
        epsilon = misses[~is_bounded].max(initial=0.0)
    curve = None
    if (
        len(dataset.columns) == 1
        and dataset.columns[0].is_numeric
        and svm.preprocessor.steps
        and isinstance(dataset.X, np.ndarray)
        and dataset.kind == "vectors"
    ):
        mesh = np.linspace(np.nanmin(dataset.X), np.nanmax(dataset.X), _MESH)[:, None]
        curve = np.stack([mesh[:, 0], svm.decide(mesh).predicted, tree.decide(mesh).predicted])
    return Tube(
        dataset=dataset.name,
        learner=axes_label(svm_cell.info),
        target=dataset.target,
        feature=dataset.columns[0].name,
        params=model.params,
        chosen=by_config_key(model.params, svm_cell),
        converged=model.converged,
        rows=dataset.rows,
        x=None if curve is None else dataset.X[:, 0],
        y=dataset.y,
        fitted=fitted,
        beta=beta,
        is_bounded=is_bounded,
        epsilon=float(epsilon),
        deviation=scale.deviation,
        is_log=is_log,
        curve=curve,
        tree_chosen=by_config_key(tree.model.params, tree_cell),
        tree_rules=tree_rules(tree, dataset),
    )
