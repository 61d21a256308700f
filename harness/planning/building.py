"""From a config to its Datasets and Learners."""

import dataclasses
from contextlib import suppress
from typing import Any

from sklearn.base import BaseEstimator, is_classifier

from harness.data.dataset import Dataset, Source
from harness.errors import InputError
from harness.grids import checked, listed
from harness.learners.baseline import Baseline
from harness.learners.learner import Learner, Options
from harness.learners.multiclass import STRATEGIES
from harness.planning.catalog import Catalog
from harness.planning.config import ROOT_GRIDS, Config, typed
from harness.planning.kernels import build_kernels, counting_kernel
from harness.planning.nodes import take_grid, take_target
from harness.solvers.primal import primal_is_faster


def load_datasets(config: Config, catalog: Catalog) -> list[Dataset]:
    node = dict(config.dataset)
    max_rows = node.pop("max_rows")
    if max_rows is not None and (type(max_rows) is not int or max_rows < 1):
        raise InputError(f"dataset.max_rows must be a whole number above 0, not {max_rows!r}.")
    source: Source = typed(node, take_target(node, "dataset", catalog), "dataset.")
    return [each.sample(max_rows, config.seed) if max_rows else each for each in source.load()]


def build_options(config: Config, catalog: Catalog) -> Options:
    """Checks every value, whether or not a Learner will use it."""
    kernels = build_kernels(config.kernel, catalog)
    return Options(
        kernel="auto" if config.kernel.get("name") == "auto" else kernels[0].name,
        kernels=kernels,
        grids={
            key: checked(key, getattr(config, key))
            for key in ROOT_GRIDS
            if getattr(config, key) is not None
        },
        c_per_row=config.c_per_row,
        multiclass=config.multiclass,
        scale=config.scale,
        reduce=config.reduce.name,
        reduce_k=()
        if config.reduce.name == "none"
        else tuple(checked("reduce.k", config.reduce.k)),
        class_weight=config.class_weight,
        solver=config.solver,
        tol=config.tol,
        max_iter=config.max_iter,
    )


def options_for(dataset: Dataset, options: Options, config: Config, catalog: Catalog) -> Options:
    """With what depends on the data worked out."""
    n_classes = len(dataset.classes)
    counted = counting_kernel(dataset.kind, options.kernels, config.kernel, catalog)
    solver = options.solver
    if solver == "auto":
        problem_rows = (
            len(dataset) * 2 // (n_classes if STRATEGIES[config.multiclass].one_vs_one else 2)
        )
        width = sum(len(column.categories or [0]) for column in dataset.columns)
        solver = "primal" if primal_is_faster(problem_rows, width) else "dual"
    multiclass = options.multiclass if n_classes > 2 else None
    return dataclasses.replace(options, multiclass=multiclass, counted=counted, solver=solver)


def build_learner(node: dict[str, Any], options: Options, catalog: Catalog) -> Learner:
    node = dict(node)
    kind = take_target(node, "learner", catalog)
    if issubclass(kind, Baseline):
        node["estimator"] = _classifier(node.get("estimator"), catalog)
        # The names in its grid are the estimator's own, so our rules for them do not apply.
        grid = take_grid(node, "learner", check=listed)
    else:
        grid = take_grid(node, "learner", kind.parameters)
    learner: Learner = kind(**node, grid=grid, options=options)
    return learner


def _classifier(given: Any, catalog: Catalog) -> Any:
    with suppress(TypeError):  # it cannot be made without arguments
        given = catalog.locate(given)() if isinstance(given, str) else given
    if not (isinstance(given, BaseEstimator) and is_classifier(given)):
        raise InputError(
            "learner.estimator must name a scikit-learn classifier that needs no arguments, such "
            f"as sklearn.naive_bayes.GaussianNB, not {given}. Its parameters go under grid."
        )
    return given
