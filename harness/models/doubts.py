"""What a user must hear before relying on a model that `fit` made."""

import numpy as np

from harness.analysis.cautions import INDEFINITE, ONE_CLASS, cautions, one_class_remedy
from harness.analysis.comparison import comparisons
from harness.analysis.labels import the_baseline
from harness.errors import WARNING
from harness.evaluation.cell import Cell
from harness.models.classifier import Classifier
from harness.results.record import Judging, Result

_MOST_ROWS = 5000  # that are predicted to see which labels a model gives


def doubts(model: Classifier, cell: Cell, results: list[Result], judging: Judging) -> list[str]:
    """`results` are the Cell's, then its baselines'."""
    (group,), found = comparisons(results, judging), []
    rows = np.random.default_rng(0).permutation(len(cell.dataset))[:_MOST_ROWS]
    labels = np.unique(model.decide(cell.dataset.inputs[rows])[0])
    is_constant = bool(model.classes) and len(labels) == 1 and cell.info.learner != "majority"
    told = (INDEFINITE, ONE_CLASS) if is_constant else (INDEFINITE,)  # planning notes the first
    for caution in cautions(group):
        if caution.result is results[0] and caution.kind not in told:
            advice = f"; try '{caution.override}'" if caution.override else ""
            found.append(f"{group.label(results[0])}: {caution.text}{advice}.")
    for name, gap in group.gaps.items() if cell.info.family == "svm" else ():
        if gap.outcome() == "worse":
            found.append(f"{the_baseline(name)} beats this SVM. To fit it, add learner={name}.")
    if not model.pipeline.model.converged:
        found.append("the fit stopped at its iteration cap, before it converged.")
    if cell.dataset.splits and len(cell.splits.outer) == 1:
        found.append(
            "the saved model was trained on the test rows too. The estimate is that of a model "
            "which was not, so do not evaluate this one on them."
        )
    if is_constant:
        found.append(
            f"this model says '{model.classes[labels[0]]}' to every row, even those that it was "
            f"trained on. Fit it again with {one_class_remedy(cell.info)}"
        )
    return [WARNING + each for each in found]
