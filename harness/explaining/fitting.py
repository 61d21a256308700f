"""Tunes an SVM and the tree on all rows, and gathers what shows how each decides."""

from harness.analysis.findings.candidates import config_key
from harness.arrays import Floats, Params
from harness.data.dataset import Dataset
from harness.data.folds import Split
from harness.evaluation.cell import Cell
from harness.evaluation.splits import all_rows
from harness.explaining.geometry import problem_geometries
from harness.explaining.planes import dense, view
from harness.kernels.vectors import Linear, Mapped, Paraboloid
from harness.learners.pipeline import Pipeline
from harness.learners.svm.machines import SvmModel
from harness.learners.tree import PrunedTree
from harness.phrases import amount, assignments
from harness.results.cell_names import axes_label
from harness.results.explanation import Explanation, FeatureSpace
from harness.running.final_fit import tune
from harness.running.pools.pool import Pool
from harness.scoring.targets import LogScale, TargetScale


def explain(svm_cell: Cell, tree_cell: Cell, pool: Pool) -> Explanation:
    dataset = svm_cell.dataset
    svm, tree = fit_both(svm_cell, tree_cell, pool)
    model = svm.model
    assert isinstance(model, SvmModel)
    _, training, _ = svm_cell.tuner.prepare(dataset, all_rows(dataset), model.params)
    problems, weights = problem_geometries(model, training), model.mapped_weights()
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
        mapped = [a, b, f"{a}² + {b}²"] if lifted else [f"{a}²", f"{b}²"]
        feature_space = FeatureSpace(mapped, dense(model.kernel.features(training.X)), weights)
    info, chosen = svm_cell.info, by_config_key(model.params, svm_cell)
    # The headline gives the parameters, so the name need not. Sigma is another way to give gamma.
    not_tuned = {k: v for k, v in info.overrides.items() if k not in (*chosen, "kernel.sigma")}
    return Explanation(
        dataset=dataset.name,
        learner=" ".join([axes_label(info), *assignments(not_tuned)]),
        params=model.params,
        chosen=chosen,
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
        tree_chosen=by_config_key(tree.model.params, tree_cell),
        tree_rules=tree_rules(tree, dataset),
    )


def fit_both(svm_cell: Cell, tree_cell: Cell, pool: Pool) -> list[Pipeline]:
    return [tune(c.tuner, c.dataset, _folds(c), pool).pipeline for c in (svm_cell, tree_cell)]


def tree_rules(tree: Pipeline, dataset: Dataset) -> list[str]:
    def answer(values: Floats, n_rows: int) -> str:
        if isinstance(scale := tree.class_map, TargetScale):
            mean = "geometric mean" if isinstance(scale, LogScale) else "mean"
            return f"{amount(scale.in_own_units(values)[0], '.5g')} (the {mean} of {n_rows} rows)"
        return f"class {dataset.classes[values.argmax()]} ({values.max():.0%} of {n_rows} rows)"

    assert isinstance(tree.model, PrunedTree)
    units = tree.preprocessor.steps[0].units(dataset.columns)
    return tree.model.rules(tree.preprocessor.feature_names(dataset.columns), units, answer)


def by_config_key(params: Params, cell: Cell) -> Params:
    """A candidate's `gamma` is typed as `kernel.gamma`."""
    return {config_key(cell.info, name): value for name, value in params.items()}


def _folds(cell: Cell) -> list[Split]:
    """With one candidate there is nothing to tune, so no row is held out."""
    return cell.splits.inner[0] if cell.info.n_first_candidates > 1 else [all_rows(cell.dataset)]
