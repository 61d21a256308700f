"""Every Metric. One that is added here can be tuned for, and shows for every stored Result."""

import math

from harness.scoring.metric import Metric
from harness.scoring.of_detection import Among, Cost, Rate, cost, f1, false_alarm_rate, rate
from harness.scoring.of_labels import (
    BalancedError,
    Error,
    OfCounts,
    balanced_error,
    error,
    macro_f1,
    matthews,
)
from harness.scoring.of_numbers import R2, Mae, Rmse
from harness.scoring.of_probabilities import Brier, LogLoss
from harness.scoring.of_scores import Auc, AveragePrecision
from harness.scoring.task import Novelty, Task

_ALL = (
    Error(name="error", title="error", article="an", formula=error, scikit_learn_name="accuracy"),
    BalancedError(
        name="balanced_error",
        title="balanced error",
        formula=balanced_error,
        scikit_learn_name="balanced_accuracy",
    ),
    OfCounts(
        name="macro_f1",
        title="macro F1",
        formula=macro_f1,
        best=1,
        worst=0,
        scikit_learn_name="f1_macro",
    ),
    Auc(
        name="auc",
        title="AUC",
        article="an",
        best=1,
        worst=0,
        for_novelty=True,
        scikit_learn_name="roc_auc",
    ),
    OfCounts(
        name="mcc",
        title="MCC",
        article="an",
        formula=matthews,
        best=1,
        worst=-1,
        scikit_learn_name="matthews_corrcoef",
    ),
    rate("sensitivity", "sensitivity", Among(by_truth=True, positive=True), "min_specificity"),
    rate("specificity", "specificity", Among(by_truth=True, positive=False), "min_sensitivity"),
    rate("precision", "precision", Among(by_truth=False, positive=True), "min_sensitivity"),
    rate("npv", "NPV", Among(by_truth=False, positive=False), "min_specificity", "an"),
    OfCounts(
        name="f1",
        title="F1",
        article="an",
        formula=f1,
        best=1,
        worst=0,
        two_class=True,
        scikit_learn_name="f1",
    ),
    AveragePrecision(
        name="average_precision",
        title="average precision",
        article="an",
        best=1,
        worst=0,
        two_class=True,
        scikit_learn_name="average_precision",
    ),
    Cost(name="cost", title="cost", formula=cost, two_class=True),
    Rate(
        name="false_alarm_rate",
        title="false-alarm rate",
        among=Among(by_truth=True, positive=False),
        formula=false_alarm_rate,
        task=Novelty,
        for_novelty=True,
    ),
    Brier(name="brier", title="Brier score"),
    LogLoss(name="log_loss", title="log loss"),
    Rmse(
        name="rmse",
        title="RMSE",
        article="an",
        worst=math.inf,
        class_wise=True,
        scikit_learn_name="neg_root_mean_squared_error",
    ),
    Mae(
        name="mae",
        title="MAE",
        article="an",
        worst=math.inf,
        scikit_learn_name="neg_mean_absolute_error",
    ),
    R2(
        name="r2",
        title="R²",
        article="an",
        best=1,
        worst=-math.inf,
        class_wise=True,
        scikit_learn_name="r2",
    ),
)
METRICS: dict[str, Metric] = {metric.name: metric for metric in _ALL}


def metrics_of(task: Task) -> list[Metric]:
    return [metric.on(task) for metric in _ALL if metric.applies(task)]


def default_metric(task: Task) -> Metric:
    """It is always reported, whichever Metric was tuned for."""
    return METRICS[task.default_metric].on(task)


BALANCED_ERROR = METRICS["balanced_error"]  # the default for a rare or a weighted class
FALSE_ALARMS = METRICS["false_alarm_rate"]
# Those that say what a rule for two classes finds and misses.
SENSITIVITY, SPECIFICITY, PRECISION, COST = (
    METRICS[name] for name in ("sensitivity", "specificity", "precision", "cost")
)
