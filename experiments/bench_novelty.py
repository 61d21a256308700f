"""How well the one-class SVM detects novelty beside its peers, and how often it cries wolf."""

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.svm import OneClassSVM
from studies import cell, compute, markdown_row

from harness.analysis.statistics.scorecard import Scorecard
from harness.evaluation.cell import Cell
from harness.scoring.metrics import FALSE_ALARMS, METRICS

SETS = (
    "iris wine wdbc digits sonar ionosphere glass vehicle breast-w house-votes-84 zoo spambase dna "
    "satimage letter"
)
LEARNERS = ("one_class_svm", "isolation_forest", "knn")


def default_svm_auc(one: Cell) -> float:
    """Of scikit-learn's, on the same folds and on standardised columns."""
    data, areas = one.dataset, []
    for split in one.splits.outer:
        steps, _, _ = one.tuner.prepare(data, split, {})
        model = OneClassSVM().fit(steps.transform(data.X[split.train]))
        scores = -model.decision_function(steps.transform(data.X[split.test]))
        areas.append(roc_auc_score(data.y[split.test], scores))
    return float(np.mean(areas))


def measures(keys: str) -> list[float]:
    """Each detector's AUC with the largest class as the normal one, then the SVM's false alarms."""
    data = cell(f"{keys} learner=majority").dataset
    line = f"{keys} 'dataset.normal={data.classes[np.bincount(data.y).argmax()]}'"
    cards = [Scorecard.of(compute(cell(f"{line} learner={name}"))) for name in LEARNERS]
    plain = default_svm_auc(cell(f"{line} kernel.gamma=1"))  # a given gamma adds no ranks
    return [*(card.mean(METRICS["auc"]) for card in cards), plain, cards[0].mean(FALSE_ALARMS)]


def novelty() -> None:
    headings = ["AUC on", *LEARNERS, "OneClassSVM()", "false alarms"]
    print(markdown_row(*headings), markdown_row(*["---"] * len(headings)), sep="\n")
    table = []
    for name in SETS.split():
        table.append(measures(f"dataset={name} dataset.max_rows=5000"))
        print(markdown_row(name, *(f"{value:.3f}" for value in table[-1])), flush=True)
    print(markdown_row("Mean", *(f"{value:.3f}" for value in np.mean(table, axis=0))), end="\n\n")
