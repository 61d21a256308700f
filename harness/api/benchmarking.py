"""`benchmark`: the command's sweep, on data in memory."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import TimeSeriesSplit

from harness.api.keywords import jobs_for, plain
from harness.api.sources import dataset_node, named_in_study
from harness.api.study import Study
from harness.errors import WARNING, InputError
from harness.evaluation.cell import Cell
from harness.grids import as_list
from harness.learners.detector import can_be_baseline
from harness.planning.catalog import GROUPS, Catalog
from harness.planning.config import Compute
from harness.planning.plan import Plan, plan
from harness.results.record import Result, StudyRecord
from harness.results.workspace import Workspace, workspace_path
from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.pool import ThreadPool
from harness.running.progress import announce_compiling, watched_progress
from harness.running.runner import run

Names: TypeAlias = str | Sequence[str]

_IN_PYTHON = "# harness.benchmark(...) in Python, with the settings below"


def benchmark(
    X: Any,
    y: ArrayLike | None = None,
    *,
    target: str | int | None = None,
    groups: ArrayLike | str | None = None,
    sample_weight: ArrayLike | str | None = None,
    kernel: Names = "rbf",
    learner: Names = "c_svm",
    multiclass: Names = "ovo",
    C: ArrayLike | None = None,
    nu: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    baselines: Names = ("tree",),
    estimators: Mapping[str, Any] | None = None,
    workspace: str | os.PathLike[str] | None = None,
    study: str | None = None,
    **keys: Any,
) -> Study:
    """Compares SVMs with a tuned tree under nested cross-validation.

    Args:
        X: Features, (rows, columns), with their labels in `y`. Or a DataFrame with its labels in
            the column `target`. Or the name of a dataset, such as "iris", or a list of names.
        groups: One value per row, or a DataFrame's column by name. Rows that share it stay on
            one side of every split.
        sample_weight: The same, for the rows' weights in all fits, scores and intervals.
        kernel, learner, multiclass: A list is swept: each combination is a row of the table.
        C, nu, gamma: A list is tuned on inner folds, and a number is fixed. None takes the
            default grid.
        baselines: Learners that are added on the same folds.
        estimators: Further baselines by name: a scikit-learn classifier, or (classifier, grid).
        workspace: A folder in which to save, resume, report and log to MLflow, as the command
            does. Without it no file is written.
        study: The Study's name. In a workspace, calls and commands with one name add up.
        keys: Any other key of the command, with __ for its dot, as in `cv__outer=10`.
            `cv`, `cv__outer` and `cv__inner` also take a scikit-learn splitter.

    Raises:
        ValueError: For bad input, before anything is fitted.
    """
    if isinstance(y, str):
        raise InputError(f"y takes the labels themselves. For a column, write target='{y}'.")
    if y is not None and target is not None:
        raise InputError("y and target both give the labels. Use one of them.")
    named = {"dataset.target": target, "C": C, "nu": nu, "kernel.gamma": gamma, "study": study}
    given = {key: value for key, value in named.items() if value is not None}
    for key, value in keys.items():
        key = key.replace("__", ".")
        is_section = isinstance(value, dict) and key in (*GROUPS, "cv")
        given |= (
            {f"{key}.{name}": each for name, each in value.items()} if is_section else {key: value}
        )
    if workspace is None and any(key.startswith("tracking") for key in given):
        raise InputError("MLflow mirrors a workspace. Give workspace= too.")
    splitters = _take_splitters(given)
    in_order = "dataset.time" not in given and any(
        isinstance(x, TimeSeriesSplit) for x in splitters.values()
    )
    given |= splitters
    datasets = _datasets(X, y, groups, sample_weight, in_order, given.get("task") == "novelty")
    if workspace is not None and isinstance(datasets[0], dict) and "dataset.name" not in given:
        kept = Workspace(workspace_path(os.fspath(workspace)), warn=lambda _: None)
        datasets = [named_in_study(datasets[0], kept, study or "default")]
    axes = {
        "dataset": datasets,
        "learner": as_list("learner", plain(learner)),
        "kernel": as_list("kernel", plain(kernel)),
        "reduce": as_list("reduce", plain(given.pop("reduce", "none"))),
        "multiclass": as_list("multiclass", plain(multiclass)),
    }
    sweep = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    further = [_estimator_section(*item) for item in (estimators or {}).items()]
    jobs = jobs_for(sweep, given | {"baselines": baselines})
    jobs += [
        replace(job, values=job.values | {"learner": each}) for each in further for job in jobs
    ]
    planned = plan(jobs)
    if unfit := (estimators or {}).keys() - {cell.info.learner for cell in planned.cells}:
        target = "a number" if planned.cells[0].dataset.is_regression else "classes"
        raise InputError(f"The estimator {min(unfit)} cannot predict {target}.")
    for note in planned.notes:
        warnings.warn(note.removeprefix(WARNING), stacklevel=2)

    announce_compiling(cell.tuner for cell in planned.cells)
    with watched_progress() as bar:
        if workspace is None:
            found = _in_memory(planned, bar)
        else:
            home = Workspace(workspace_path(os.fspath(workspace)), bar.trouble)
            run(planned, home, _IN_PYTHON, bar, _on_threads)
            found = Study.load(workspace, next(iter(planned.studies)))
    for trouble in bar.troubles:
        warnings.warn(trouble.removeprefix(WARNING), stacklevel=2)
    return found


def _in_memory(planned: Plan, observer: Observer) -> Study:
    computed = _on_threads(planned.cells, planned.config.compute, None, observer)
    ended = {result.cell.id: result for result in computed}
    ids, name = [cell.info.id for cell in planned.cells], planned.config.study or "benchmark"
    record = StudyRecord(name=name, cell_ids=ids, reading_options=planned.reading_options)
    return Study(record, [ended[cell_id] for cell_id in ids])


def _on_threads(
    cells: list[Cell], compute: Compute, workspace: Workspace | None, observer: Observer
) -> Iterator[Result]:
    with closing(ThreadPool(compute.n_workers())) as pool:
        yield from execute(cells, pool, observer, workspace)


def _take_splitters(given: dict[str, Any]) -> dict[str, Any]:
    """Removes scikit-learn's splitters from the keys. `cv` stands for both loops."""
    found: dict[str, Any] = {}
    for key, loops in {
        "cv": ("outer", "inner"),
        "cv.outer": ("outer",),
        "cv.inner": ("inner",),
    }.items():
        if hasattr(given.get(key), "get_n_splits"):
            found |= dict.fromkeys((f"+cv.{loop}_splitter" for loop in loops), given.pop(key))
    return found


def _datasets(
    X: Any, y: Any, groups: Any, weights: Any, in_order: bool, is_novelty: bool
) -> list[Any]:
    names = X if isinstance(X, list | tuple) and y is None else [X]
    if not all(isinstance(name, str) for name in names):
        return [dataset_node(X, y, groups, weights, in_order, is_novelty)]
    for name in names:
        if name not in Catalog().paths("dataset") and os.path.lexists(name):
            raise InputError(
                f"To read a file, call benchmark('file', dataset__path={name!r}, target=...)."
            )
    if y is not None or groups is not None or weights is not None:
        raise InputError("A dataset that is given by name has its own labels, groups and weights.")
    return as_list("X", names)


def _estimator_section(name: str, given: Any) -> dict[str, Any]:
    estimator, grid = given if isinstance(given, tuple) and len(given) == 2 else (given, {})
    is_estimator = isinstance(estimator, BaseEstimator)
    if not (is_estimator and can_be_baseline(estimator) and isinstance(grid, Mapping)):
        raise InputError(
            f"estimators['{name}'] must be a scikit-learn classifier or regressor, or a pair of "
            "one and its grid, as in (KNeighborsClassifier(), {'n_neighbors': [1, 5]})."
        )
    if name in Catalog().paths("learner"):
        raise InputError(f"There is already a learner '{name}'. Give the estimator another name.")
    return {
        "_target_": "harness.learners.baseline.Baseline",
        "name": name,
        "estimator": clone(estimator),
        "grid": {key: _grid_values(values) for key, values in grid.items()},
    }


def _grid_values(values: Any) -> list[Any]:
    """A tuple among them, such as a network's layer sizes, stays a tuple."""
    if isinstance(values, list | tuple):
        return [each if isinstance(each, tuple) else plain(each) for each in values]
    return as_list("A grid", plain(values))
