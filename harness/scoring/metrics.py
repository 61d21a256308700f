"""Every Metric. One that is added here can be tuned for, and shows for every stored Result."""

from harness.scoring.metric import Metric
from harness.scoring.of_labels import BalancedError, Error, OfCounts, macro_f1, matthews
from harness.scoring.of_scores import Auc
from harness.scoring.task import Task

_ALL = (
    Error(name="error", title="error", article="an", scikit_learn_name="accuracy"),
    BalancedError(
        name="balanced_error", title="balanced error", scikit_learn_name="balanced_accuracy"
    ),
    OfCounts(
        name="macro_f1",
        title="macro F1",
        formula=macro_f1,
        best=1,
        worst=0,
        scikit_learn_name="f1_macro",
    ),
    Auc(name="auc", title="AUC", article="an", best=1, worst=0, scikit_learn_name="roc_auc"),
    OfCounts(
        name="mcc",
        title="MCC",
        article="an",
        formula=matthews,
        best=1,
        worst=-1,
        scikit_learn_name="matthews_corrcoef",
    ),
)
METRICS: dict[str, Metric] = {metric.name: metric for metric in _ALL}


def metrics_of(task: Task) -> list[Metric]:
    return [metric for metric in _ALL if metric.applies(task)]


def default_metric(task: Task) -> Metric:
    """It is always reported, whichever Metric was tuned for."""
    return METRICS[task.default_metric]
