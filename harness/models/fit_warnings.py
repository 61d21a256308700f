"""What a user must hear before relying on a model that `fit` made."""

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from harness.analysis.comparison import comparisons
from harness.errors import WARNING
from harness.evaluation.cell import Cell
from harness.learners.baseline import Baseline
from harness.models.saved_model import SavedModel
from harness.models.training import training_rows
from harness.phrases import amount, the_baseline
from harness.results.record import ReadingOptions, Result
from harness.wording.cautions import INDEFINITE, cautions, one_class_remedy

_CONSTANT = (DummyClassifier, DummyRegressor)


def why_useless(model: SavedModel, cell: Cell) -> str | None:
    """The cause, if it says the same of every row although its learner is meant not to."""
    learner = cell.tuner.learner
    if isinstance(learner, Baseline) and isinstance(learner.estimator, _CONSTANT):
        return None
    if model.is_novelty:  # its own training rows may well all be normal
        return None
    answers = set()
    for _, decision in model.decisions(training_rows(cell.dataset).inputs):
        answers.update(np.unique(decision.predicted)[:2].tolist())
        if len(answers) > 1:
            return None
    (only,) = answers
    same = f"'{model.classes[only]}'" if model.classes else amount(only)
    remedy = (
        f"Fit it again with {one_class_remedy(cell.info)}, or check" if model.classes else "Check"
    )
    return (
        f"The best candidate says {same} for every row, even those that it was trained on. "
        f"{remedy} that the features bear on the target."
    )


def fit_warnings(
    model: SavedModel, cell: Cell, results: list[Result], reading_options: ReadingOptions
) -> list[str]:
    """`results` are the Cell's, then its baselines'."""
    (group,), found = comparisons(results, reading_options), []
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
