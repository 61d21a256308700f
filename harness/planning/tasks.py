"""A Dataset's Task, Metric and threshold, and the keys that name or weigh its classes."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from harness.data.dataset import Dataset
from harness.data.tables.relabelling import in_any_case, spellings_of
from harness.errors import InputError, Mismatch, unknown
from harness.learners.training import ClassWeight
from harness.planning.config import Config
from harness.scoring.metric import Metric
from harness.scoring.metrics import BALANCED_ERROR, COST, METRICS, metrics_of
from harness.scoring.task import Classification, Regression, Task, has_rare_class, rarer_class
from harness.scoring.threshold import Threshold


@dataclass(frozen=True)
class Goal:
    """What every Learner on one Dataset is tuned for."""

    task: Task
    metric: Metric
    threshold: Threshold | None
    threshold_if_unweighted: Threshold | None  # for a Learner that takes no class weights
    implies_weights: bool  # balanced ones, for the Learners that take them
    notes: tuple[str, ...]  # on what was chosen for the user


def goal_for(dataset: Dataset, config: Config) -> Goal:
    """What the user typed holds. The rest follows from the classes' shares and weights."""
    task, weights = _task(dataset, config), class_weight_for(dataset, config)
    rare = _rare_class_phrase(dataset)
    weights_state_cost = isinstance(weights, dict) and task.n_classes == 2 and task.miss_cost == 1
    if weights_state_cost and config.metric in (None, COST.name):
        assert isinstance(weights, dict)
        by_class = list(weights.values())
        task = replace(task, miss_cost=by_class[task.positive] / by_class[1 - task.positive])

    chosen, undo, reason = [], "threshold=none", ""
    name = config.metric or (COST.name if config.miss_cost != 1 else task.default_metric)
    if not config.metric and config.miss_cost == 1 and (weights or rare):
        name = COST.name if weights_state_cost else BALANCED_ERROR.name
        cost = f" with miss_cost={task.miss_cost:.4g}" if weights_state_cost else ""
        chosen, undo = [f"the metric is {name}{cost}"], "metric=error"
        reason = "The classes are weighted" if weights else rare
    metric = _applied(METRICS[name], task, dataset.name)

    threshold = given_threshold(config)
    is_open = task.n_classes == 2 and config.threshold is None and not threshold
    if is_open and (why := _why_tune_threshold(metric, task, rare, is_weighted=bool(weights))):
        threshold, reason = Threshold(), reason or why
        chosen.append("the threshold is tuned")
    notes = [f"{reason}, so {' and '.join(chosen)}. {undo} undoes that."] if chosen else []
    # Unweighted, an SVM on a rare class is nearly constant, and no cut of its values finds much.
    is_tuned = threshold is not None and threshold.probability is None
    implies_weights = bool(rare) and is_tuned and config.class_weight is None
    if implies_weights:
        weighted = "The rare class is weighted, which class_weight=none undoes."
        notes = [" ".join([*notes, weighted])]
    stands_in = is_open and weights and metric.name != task.default_metric
    if_unweighted = Threshold() if stands_in else threshold
    return Goal(task, metric, threshold, if_unweighted, implies_weights, tuple(notes))


def _rare_class_phrase(dataset: Dataset) -> str:
    """Empty unless one of two classes is rare."""
    counts = dataset.class_totals.tolist() if not dataset.is_regression else []
    if not has_rare_class(counts):
        return ""
    code = rarer_class(counts)
    if dataset.row_weights is not None:
        return f"'{dataset.classes[code]}' has only {counts[code] / sum(counts):.1%} of the weight"
    return f"Only {counts[code]:,.0f} of {len(dataset):,} rows are '{dataset.classes[code]}'"


def _why_tune_threshold(metric: Metric, task: Task, rare: str, is_weighted: bool) -> str:
    """Empty where a model's own boundary suits the metric. Weights have moved that already."""
    if metric.needs != "predicted":
        return f"The {metric.title} does not say where the label changes"
    if is_weighted or metric.name == task.default_metric:
        return ""
    is_uneven = metric.name == COST.name and task.miss_cost != 1
    return "A miss and a false alarm differ in cost" if is_uneven else rare


def given_threshold(config: Config) -> Threshold | None:
    given, metric = config.threshold, METRICS.get(config.metric or "")
    least = [key for key in ("min_sensitivity", "min_specificity") if getattr(config, key)]
    is_probability = isinstance(given, float) and 0 < given < 1
    if given not in (None, "tuned", "none") and not is_probability:
        raise InputError(
            f"threshold must be tuned, none, or a probability between 0 and 1, not {given}."
        )
    if len(least) > 1:
        raise InputError(
            "A threshold can be sure to reach only one of min_sensitivity and min_specificity. "
            "Give one, and read the other in the result."
        )
    if least and (is_probability or given == "none"):
        raise InputError(f"{least[0]} tunes the threshold. Remove threshold={given}.")
    if metric and metric.tuned_beside and metric.tuned_beside not in least:
        (own,) = {"min_sensitivity", "min_specificity"} - {metric.tuned_beside}
        raise InputError(
            f"metric={metric.name} is always reported, but tuning for it alone would favour a "
            f"rule that hardly ever says one of the labels. Ask for a level, as in {own}=0.9, or "
            f"keep the metric and add {metric.tuned_beside}."
        )
    if given in (None, "none") and not least:
        return None
    probability = given if is_probability else None
    return Threshold(probability, config.min_sensitivity, config.min_specificity)


def _task(dataset: Dataset, config: Config) -> Task:
    positive, n_classes = config.dataset["positive"], len(dataset.classes)
    if n_classes == 2:
        rarer = rarer_class(np.bincount(dataset.y).tolist(), dataset.class_totals.tolist())
        code = (
            rarer if positive is None else class_code(positive, dataset.classes, "dataset.positive")
        )
        return Classification(2, code, config.miss_cost)
    asked = {
        "dataset.positive": positive is not None,
        "miss_cost": config.miss_cost != 1,
        "threshold": config.threshold not in (None, "none"),
        **{key: getattr(config, key) for key in ("min_sensitivity", "min_specificity")},
        f"metric={config.metric}": config.metric and METRICS[config.metric].two_class,
    }
    if dataset.is_regression:
        asked |= {
            "class_weight": config.class_weight not in (None, "none"),
            "probabilities": config.probabilities,
        }
        if key := next((key for key, is_set in asked.items() if is_set), None):
            raise Mismatch(f"{key} is for classes, and the target of '{dataset.name}' is a number.")
        return Regression(spread=float(dataset.y.std()))
    if key := next((key for key, is_set in asked.items() if is_set), None):
        raise Mismatch(
            f"{key} is for two classes, and '{dataset.name}' has {n_classes}. For a file or a "
            "download, dataset.relabel merges classes."
        )
    return Classification(n_classes)


def _applied(metric: Metric, task: Task, name: str) -> Metric:
    if not metric.applies(task):
        choices = ", ".join(each.name for each in metrics_of(task) if not each.tuned_beside)
        raise Mismatch(
            f"metric={metric.name} is not for {task.name}, as of '{name}'. Use {choices}."
        )
    return metric.on(task)


def class_weight_for(dataset: Dataset, config: Config) -> ClassWeight:
    """In one spelling, so that the same weights give the same Cell."""
    if not isinstance(config.class_weight, dict):
        return None if config.class_weight == "none" else config.class_weight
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
    alike = in_any_case(label, classes, "ignore")  # the class has its commonest spelling
    if not (found := spellings_of(label, list(classes)) or (alike if len(alike) == 1 else [])):
        raise InputError(f"{key}: {unknown('class', label, classes)}")
    return classes.index(str(label) if str(label) in found else found[0])
