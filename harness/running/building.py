"""From a config to the objects that its YAML files name."""

import dataclasses
import inspect
from contextlib import suppress
from typing import Any, get_args

from sklearn.base import BaseEstimator, is_classifier

from harness.data.dataset import Dataset, Kind, Source
from harness.errors import InputError, unknown
from harness.grids import Grid, checked, listed
from harness.kernels.counting import Counting
from harness.kernels.kernel import Kernel
from harness.kernels.vectors import Rbf
from harness.learners.baseline import Baseline
from harness.learners.learner import Learner, Options
from harness.learners.multiclass import STRATEGIES
from harness.running.catalog import Catalog
from harness.running.config import Config, typed
from harness.solvers.primal import primal_is_faster

ROOT_GRIDS = ("C", "nu", "cp", "min_leaf")
KERNEL_GRIDS = ("gamma", "sigma", "degree", "coef0", "k", "depth")
# They also give the other Learners their features.
_COUNTING_KERNELS = {"strings": "spectrum", "graphs": "wl"}


def load_datasets(config: Config, catalog: Catalog) -> list[Dataset]:
    node = dict(config.dataset)
    max_rows = node.pop("max_rows")
    if max_rows is not None and (type(max_rows) is not int or max_rows < 1):
        raise InputError(f"dataset.max_rows must be a whole number above 0, not {max_rows!r}.")
    source: Source = typed(node, _target(node, "dataset", catalog), "dataset.")
    return [each.sample(max_rows, config.seed) if max_rows else each for each in source.load()]


def build_options(config: Config, catalog: Catalog) -> Options:
    """Checks every value, whether or not a Learner will use it."""
    given = _given_kernel_grids(config)
    nodes = [{key: value for key, value in config.kernel.items() if key not in KERNEL_GRIDS}]
    if is_auto := config.kernel.get("name") == "auto":
        names = dict.fromkeys(listed("kernel.kernels", config.kernel["kernels"]))
        nodes = [catalog.load("kernel", name) for name in names]
    kernels = tuple(_build_kernel(node, given, catalog) for node in nodes)
    if len({kernel.takes for kernel in kernels}) > 1:
        raise InputError("The kernels in kernel.kernels take different inputs. Sweep them instead.")
    reduce_k = config.reduce.k
    return Options(
        kernel="auto" if is_auto else kernels[0].name,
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
        reduce_k=() if config.reduce.name == "none" else tuple(checked("reduce.k", reduce_k)),
        class_weight=config.class_weight,
        solver=config.solver,
        tol=config.tol,
        max_iter=config.max_iter,
    )


def options_for(dataset: Dataset, options: Options, config: Config, catalog: Catalog) -> Options:
    """With what depends on the data worked out."""
    n_classes, counted = len(dataset.classes), None
    if dataset.kind != "vectors":
        node = catalog.load("kernel", _COUNTING_KERNELS[dataset.kind])
        default = _build_kernel(node, _given_kernel_grids(config), catalog)
        fitting = (kernel for kernel in (*options.kernels, default) if kernel.takes == dataset.kind)
        counted = next(kernel for kernel in fitting if isinstance(kernel, Counting))
    solver = options.solver
    if solver == "auto":
        problem_rows = (
            len(dataset) * 2 // (n_classes if STRATEGIES[config.multiclass].one_vs_one else 2)
        )
        width = sum(len(column.categories or [0]) for column in dataset.columns)
        solver = "primal" if primal_is_faster(problem_rows, width) else "dual"
    multiclass = options.multiclass if n_classes > 2 else None
    return dataclasses.replace(options, multiclass=multiclass, counted=counted, solver=solver)


def kernels_taking(kind: str) -> list[str]:
    """The names of the built-in kernels for a kind of Dataset."""
    if kind in _COUNTING_KERNELS:
        return [_COUNTING_KERNELS[kind]]
    return [name for name in Catalog().paths("kernel") if name not in _COUNTING_KERNELS.values()]


def build_learner(node: dict[str, Any], options: Options, catalog: Catalog) -> Learner:
    node = dict(node)
    kind = _target(node, "learner", catalog)
    grid = _mapping(node.pop("grid", None), "learner")
    if issubclass(kind, Baseline):
        node["estimator"] = _classifier(node.get("estimator"), catalog)
        # The names in its grid are the estimator's own, so our rules for them do not apply.
        grid = {key: listed(f"learner.grid.{key}", values) for key, values in grid.items()}
    else:
        grid = _checked_grid(grid, "learner", kind.parameters)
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


def _given_kernel_grids(config: Config) -> Grid:
    return {
        key: checked(f"kernel.{key}", config.kernel[key])
        for key in KERNEL_GRIDS
        if config.kernel.get(key) is not None
    }


def _as_custom(node: dict[str, Any], function: Any, given: Grid) -> dict[str, Any]:
    """The node of a user's function or class. Its other keys are the function's parameters."""
    parameters = inspect.signature(function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    own = {key: node[key] for key in node if key not in ("_target_", "name", "takes", "grid")}
    own |= {key: values for key, values in given.items() if key in parameters or takes_any}
    if (kind := node.get("takes", "vectors")) not in get_args(Kind):
        raise unknown("value of kernel.takes", kind, get_args(Kind))
    return {
        "_target_": "harness.kernels.custom.Custom",
        "name": node.get("name", function.__name__),
        "grid": (node.get("grid") or {}) | own,
        "function": function,
        "kind": kind,
    }


def _build_kernel(node: dict[str, Any], given: Grid, catalog: Catalog) -> Kernel:
    named = catalog.locate(node["_target_"]) if "_target_" in node else Kernel
    if callable(named) and not (inspect.isclass(named) and issubclass(named, Kernel)):
        node = _as_custom(node, named, given)
    kind = _target(node, "kernel", catalog)
    grid = _checked_grid(_mapping(node.pop("grid", None), "kernel"), "kernel", kind.parameters)
    C = grid.pop("C", None) or _checked_grid(catalog.load("kernel", "linear")["grid"], "")["C"]
    grid |= {key: values for key, values in given.items() if key in grid}
    if "sigma" in given and kind is Rbf:
        if "gamma" in given:
            raise InputError("kernel.sigma and kernel.gamma set the same thing. Give one of them.")
        grid["gamma"] = checked("kernel.gamma", [0.5 / sigma / sigma for sigma in given["sigma"]])
    kernel: Kernel = kind(**node, grid=grid, C=C)
    return kernel


def _mapping(grid: Any, group: str) -> dict[str, Any]:
    if not isinstance(grid or {}, dict):
        raise InputError(f"{group}.grid must hold parameters and their values, not {grid!r}.")
    return grid or {}


def _checked_grid(grid: dict[str, Any], group: str, required: tuple[str, ...] = ()) -> Grid:
    if absent := [key for key in required if key not in grid]:
        raise InputError(f"The YAML of this {group} needs {', '.join(absent)} under grid.")
    return {key: checked(f"{group}.grid.{key}", values) for key, values in grid.items()}


def _target(node: dict[str, Any], group: str, catalog: Catalog) -> Any:
    """Takes `_target_` out of `node` and returns its class, once the other keys fit it."""
    if "_target_" not in node:
        raise InputError(f"The YAML of this {group} must name its class with _target_.")
    kind = catalog.locate(node.pop("_target_"))
    if not dataclasses.is_dataclass(kind):
        raise InputError(f"The _target_ of a {group} must be a dataclass, and {kind} is not.")
    fields = [field.name for field in dataclasses.fields(kind)]
    for key in node:
        if key not in fields:
            raise unknown("key", f"{group}.{key}", (f"{group}.{name}" for name in fields))
    if group != "dataset" and "name" not in node:
        raise InputError(f"The YAML of this {group} needs a name.")
    return kind
