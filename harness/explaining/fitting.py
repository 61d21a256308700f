"""Tunes an SVM and the tree on all rows, and gathers what shows how each decides."""

from harness.analysis.labels import assignments, axes_label
from harness.data.folds import Split
from harness.evaluation.cell import Cell
from harness.evaluation.splits import all_rows
from harness.explaining.geometry import mapped_weights, problem_geometries
from harness.explaining.planes import dense, view
from harness.kernels.vectors import Linear, Mapped, Paraboloid
from harness.learners.machines import SvmModel
from harness.learners.preprocessing import Encoder
from harness.learners.tree import PrunedTree
from harness.results.explanation import Explanation, FeatureSpace
from harness.running.final_fit import tune
from harness.running.pools.pool import Pool


def explain(svm_cell: Cell, tree_cell: Cell, pool: Pool) -> Explanation:
    dataset = svm_cell.dataset
    svm, tree = (
        tune(cell.tuning, dataset, _folds(cell), pool).pipeline for cell in (svm_cell, tree_cell)
    )
    model = svm.model
    assert isinstance(model, SvmModel)
    assert isinstance(tree.model, PrunedTree)
    _, training, _ = svm_cell.tuning.prepare(dataset, all_rows(dataset), model.params)
    problems, weights = problem_geometries(model, training), mapped_weights(model)
    if weights is not None and type(model.kernel) is Linear:
        features = svm.preprocessor.feature_names(dataset.columns)
        for problem, w in zip(problems, weights.T, strict=True):
            problem.numbers.update(w=w.tolist(), features=features)

    points, axes, plane = view(dataset, svm, tree)
    feature_space = None
    if weights is not None and training.X.shape[1] == 2 and not isinstance(model.kernel, Linear):
        assert isinstance(model.kernel, Mapped)
        a, b = svm.preprocessor.feature_names(dataset.columns)
        lifted = isinstance(model.kernel, Paraboloid)
        axes = [a, b, f"{a}² + {b}²"] if lifted else [f"{a}²", f"{b}²"]
        feature_space = FeatureSpace(axes, dense(model.kernel.features(training.X)), weights)
    first = tree.preprocessor.steps[0]
    units = first.units(dataset.columns) if isinstance(first, Encoder) else {}
    info = svm_cell.info  # the headline gives the parameters, so the name need not
    not_tuned = {
        k: v for k, v in info.overrides.items() if k.removeprefix("kernel.") not in model.params
    }
    return Explanation(
        dataset=dataset.name,
        learner=" ".join([axes_label(info), *assignments(not_tuned)]),
        params=model.params,
        classes=dataset.classes,
        rows=dataset.rows,
        y=dataset.y,
        n_support=len(model.support),
        converged=model.converged,
        problems=problems,
        points=points,
        axes=axes,
        plane=plane,
        feature_space=feature_space,
        tree_params=tree.model.params,
        tree_rules=tree.model.rules(
            tree.preprocessor.feature_names(dataset.columns), units, dataset.classes
        ),
    )


def _folds(cell: Cell) -> list[Split]:
    """With one candidate there is nothing to tune, so no row is held out."""
    return cell.splits.inner[0] if len(cell.info.candidates) > 1 else [all_rows(cell.dataset)]
