"""The arguments of `TunedSVC` and `TunedSVR` in the harness's own terms."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from msgspec import structs
from numpy.typing import NDArray
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from harness.api.keywords import jobs_for, plain
from harness.arrays import Features, Floats
from harness.data.dataset import Column, Dataset
from harness.data.folds import Split
from harness.data.resampling import Resampling
from harness.data.tables.design import among_rows
from harness.errors import InputError, unknown
from harness.grids import as_list
from harness.planning.jobs import Job
from harness.planning.specs import CheckedJob
from harness.running.final_fit import tuning_folds
from harness.scoring.metrics import METRICS
from harness.scoring.task import Classification, Regression
from harness.tuning.tuner import Tuner

_NOT_ON_VECTORS = ("spectrum", "wl", "precomputed")


def as_dataset(X: Features, y: NDArray[Any], groups: Any, weights: Floats | None) -> Dataset:
    """Its classes are named by their codes, which keeps scikit-learn's order."""
    return Dataset(
        "X",
        X,
        y,
        classes=() if y.dtype.kind == "f" else tuple(map(str, range(y.max() + 1))),
        columns=tuple(Column(str(position)) for position in range(X.shape[1])),
        rows=np.arange(len(y)),
        groups=None if groups is None else np.unique(groups, return_inverse=True)[1].ravel(),
        row_weights=weights,
    )


def as_row_weights(given: Any, n_rows: int) -> Floats | None:
    if given is None:
        return None
    weights = np.asarray(given, dtype=float)
    if weights.shape != (n_rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"sample_weight must have a number, 0 or more, for each of {n_rows} rows.")
    return weights


def with_weight(dataset: Dataset, folds: list[Split]) -> tuple[Dataset, list[Split]]:
    """Without the rows of weight 0, which LIBSVM would drop and so renumber the others."""
    assert dataset.row_weights is not None
    kept = np.flatnonzero(dataset.row_weights)
    folds = [among_rows(fold, kept) for fold in folds] if len(kept) else []
    folds = [fold for fold in folds if len(fold.train) and len(fold.test)]
    if not folds or len(np.unique(dataset.y[kept])) < len(dataset.classes):
        raise InputError("sample_weight is zero for a whole class, or for a side of every fold.")
    groups = None if dataset.groups is None else dataset.groups[kept]
    rows = {"X": dataset.X[kept], "y": dataset.y[kept], "row_weights": dataset.row_weights[kept]}
    return replace(dataset, rows=kept, groups=groups, **rows), folds


def as_tuner(arguments: dict[str, Any], keys: dict[str, Any], dataset: Dataset) -> Tuner:
    """As in scikit-learn, the positive class is the later one."""
    checked = CheckedJob(_job(arguments, keys, dataset))
    spec = checked.spec(dataset, checked.config.learner)
    return checked.tuner(replace(spec, task=structs.replace(spec.task, positive=1)))


def as_class_weight(given: Any, classes: Any) -> Any:
    codes = {label: k for k, label in enumerate(classes.tolist())}
    if not isinstance(given, Mapping):
        return given
    # As in SVC, a weight for a class that these rows lack is a slip unless all of theirs have one.
    if (others := given.keys() - codes) and codes.keys() - given:
        raise unknown("class in class_weight", others.pop(), map(str, codes))
    return {code: given[label] for label, code in codes.items() if label in given}


def as_folds(cv: Any, dataset: Dataset, labels: Any, groups: Any, seed: int) -> list[Split]:
    if not isinstance(cv, Integral):
        pairs = check_cv(cv, labels, classifier=not dataset.is_regression).split(
            dataset.X, labels, groups
        )
        folds = [Split(dataset.rows[train], dataset.rows[test]) for train, test in pairs]
        if not folds:
            raise InputError("cv gave no folds. A generator serves one fit only: pass a list.")
        return folds
    if (wanted := int(cv)) < 2:
        raise InputError(f"cv must be at least 2, not {wanted}.")
    most = Resampling.of(dataset, seed).most_folds()
    if most < 2:
        raise InputError("Tuning needs two rows of one class, and two groups if there are groups.")
    if most < wanted:
        warnings.warn(f"The data allows only {most} folds, not cv={wanted}.", stacklevel=3)
    return tuning_folds(dataset, min(wanted, most), seed)


def _job(arguments: dict[str, Any], own: dict[str, Any], dataset: Dataset) -> Job:
    kernel = plain(arguments["kernel"])
    scoring, seed = arguments["scoring"], arguments["random_state"]
    task = Regression if dataset.is_regression else Classification
    metrics = {
        m.scikit_learn_name: m.name
        for m in METRICS.values()
        if m.scikit_learn_name and m.task is task
    }
    if not isinstance(scoring, str) or scoring not in metrics:
        raise unknown("scoring", scoring, metrics)
    keys = {
        **own,
        **{key: arguments[key] for key in ("C", "scale")},
        **{f"kernel.{key}": arguments[key] for key in ("gamma", "degree", "coef0")},
        "metric": metrics[scoring],
        "threshold": "none",
        "seed": seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1),
        "compute.workers": effective_n_jobs(arguments["n_jobs"]),
    }
    if others := [name for name in as_list("kernel", kernel) if name in _NOT_ON_VECTORS]:
        raise InputError(
            f"This estimator takes kernels on vectors. For '{others[0]}', use benchmark."
        )
    if isinstance(kernel, list):
        kernel, keys["kernel.kernels"] = "auto", kernel
    return jobs_for([{"kernel": kernel}], keys)[0]
