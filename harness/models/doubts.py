"""What a user must hear before relying on a model that `fit` made."""

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from harness.analysis.cautions import INDEFINITE, cautions, one_class_remedy
from harness.analysis.comparison import comparisons
from harness.analysis.labels import the_baseline
from harness.errors import WARNING
from harness.evaluation.cell import Cell
from harness.learners.baseline import Baseline
from harness.models.classifier import Classifier
from harness.models.training import training_rows
from harness.results.record import Judging, Result

_CONSTANT = (DummyClassifier, DummyRegressor)


def why_useless(model: Classifier, cell: Cell) -> str | None:
    """The cause, if it says the same of every row although its learner is meant not to."""
    learner = cell.tuner.learner
    if isinstance(learner, Baseline) and isinstance(learner.estimator, _CONSTANT):
        return None
    said = set()
    for _, decision in model.decisions(training_rows(cell.dataset).inputs):
        said.update(np.unique(decision.predicted)[:2].tolist())
        if len(said) > 1:
            return None
    (only,) = said
    same = f"'{model.classes[only]}'" if model.classes else f"{only:.4g}"
    remedy = (
        f"Fit it again with {one_class_remedy(cell.info)}, or check" if model.classes else "Check"
    )
    return (
        f"The best candidate says {same} for every row, even those that it was trained on. "
        f"{remedy} that the features bear on the target."
    )


def doubts(model: Classifier, cell: Cell, results: list[Result], judging: Judging) -> list[str]:
    """`results` are the Cell's, then its baselines'."""
    (group,), found = comparisons(results, judging), []
    for caution in cautions(group):
        if caution.result is results[0] and caution.kind != INDEFINITE:  # planning notes it
            advice = f"; try '{caution.override}'" if caution.override else ""
            found.append(f"{group.label(results[0])}: {caution.text}{advice}.")
    for name, gap in group.gaps.items() if cell.info.family == "svm" else ():
        if gap.outcome() == "worse":
            found.append(f"{the_baseline(name)} beats this SVM. To fit it, add learner={name}.")
    if not model.pipeline.model.converged:
        found.append("the fit stopped at its iteration cap, before it converged.")
    return [WARNING + each for each in found]
