"""A Dataset's Task and Metric, and the keys that name its classes or weigh their errors."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from harness.data.dataset import Dataset
from harness.data.tables.relabelling import spellings_of
from harness.errors import InputError, Mismatch, unknown
from harness.learners.learner import ClassWeight
from harness.planning.config import Config
from harness.scoring.metric import Metric
from harness.scoring.metrics import METRICS, default_metric, metrics_of
from harness.scoring.task import Classification, Regression, Task, rarer_class
from harness.scoring.threshold import Threshold


def threshold_of(config: Config) -> Threshold | None:
    given, metric = config.threshold, METRICS[config.metric]
    least = [key for key in ("min_sensitivity", "min_specificity") if getattr(config, key)]
    is_probability = isinstance(given, float) and 0 < given < 1
    if given not in (None, "tuned") and not is_probability:
        raise InputError(f"threshold must be tuned, or a probability between 0 and 1, not {given}.")
    if len(least) > 1:
        raise InputError(
            "A threshold can be sure to reach only one of min_sensitivity and min_specificity. "
            "Give one, and read the other in the result."
        )
    if least and is_probability:
        raise InputError(f"{least[0]} tunes the threshold. Remove threshold={given}.")
    if metric.tuned_beside and metric.tuned_beside not in least:
        (own,) = {"min_sensitivity", "min_specificity"} - {metric.tuned_beside}
        raise InputError(
            f"metric={metric.name} is always reported, but tuning for it alone would favour a "
            f"rule that hardly ever says one of the labels. Ask for a level, as in {own}=0.9, or "
            f"keep the metric and add {metric.tuned_beside}."
        )
    if given is None and not least:
        return None
    probability = given if is_probability else None
    return Threshold(probability, config.min_sensitivity, config.min_specificity)


def task_for(dataset: Dataset, config: Config) -> Task:
    positive, n_classes = config.dataset["positive"], len(dataset.classes)
    if n_classes == 2:
        rarer = rarer_class(np.bincount(dataset.y).tolist())
        code = (
            rarer if positive is None else class_code(positive, dataset.classes, "dataset.positive")
        )
        return Classification(2, code, config.miss_cost)
    asked = {
        "dataset.positive": positive is not None,
        "miss_cost": config.miss_cost != 1,
        **{
            key: getattr(config, key) for key in ("threshold", "min_sensitivity", "min_specificity")
        },
        f"metric={config.metric}": METRICS[config.metric].two_class,
    }
    if dataset.is_regression:
        asked |= {"class_weight": config.class_weight, "probabilities": config.probabilities}
        if key := next((key for key, is_set in asked.items() if is_set), None):
            raise Mismatch(f"{key} is for classes, and the target of '{dataset.name}' is a number.")
        return Regression(spread=float(dataset.y.std()))
    if key := next((key for key, is_set in asked.items() if is_set), None):
        raise Mismatch(
            f"{key} is for two classes, and '{dataset.name}' has {n_classes}. For a file or a "
            "download, dataset.relabel merges classes."
        )
    return Classification(n_classes)


def metric_for(task: Task, config: Config, is_typed: bool, name: str) -> Metric:
    """Unless it is typed, the default `error` stands for each Task's own default."""
    metric = (
        default_metric(task)
        if config.metric == "error" and not is_typed
        else METRICS[config.metric]
    )
    if not metric.applies(task):
        choices = ", ".join(each.name for each in metrics_of(task) if not each.tuned_beside)
        raise Mismatch(
            f"metric={metric.name} is not for {task.name}, as of '{name}'. Use {choices}."
        )
    return metric.on(task)


def class_weight_for(dataset: Dataset, config: Config) -> ClassWeight:
    """In one spelling, so that the same weights give the same Cell."""
    if not isinstance(config.class_weight, dict):
        return config.class_weight
    weights = [1.0] * len(dataset.classes)
    for label, given in config.class_weight.items():
        weight = math.nan
        with suppress(TypeError, ValueError, OverflowError):
            weight = float(given)
        if not 0 < weight < math.inf:
            raise InputError(f"class_weight must give '{label}' a number above 0, not {given}.")
        weights[class_code(label, dataset.classes, "class_weight")] = weight
    return dict(zip(dataset.classes, weights, strict=True)) if set(weights) != {1.0} else None


def class_code(label: Any, classes: tuple[str, ...], key: str) -> int:
    if not (found := spellings_of(label, list(classes))):
        raise InputError(f"{key}: {unknown('class', label, classes)}")
    return classes.index(str(label) if str(label) in found else found[0])
