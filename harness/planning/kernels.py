"""From the `kernel` section of a config to Kernels."""

import inspect
from typing import Any, get_args

from harness.data.dataset import Dataset, Kind
from harness.errors import InputError, unknown
from harness.grids import Grid, as_list, checked
from harness.kernels.counting import Counting
from harness.kernels.kernel import Kernel
from harness.kernels.vectors import Rbf
from harness.planning.catalog import Catalog, root_defaults
from harness.planning.jobs import Job
from harness.planning.sections import take_grid, take_target

# The parameters that have a key of their own, whichever kernel is chosen.
KERNEL_GRIDS = tuple(
    key.removeprefix("kernel.") for key in root_defaults() if key.startswith("kernel.")
)
_TAKEN_NAMES = ("nu", "cp", "kernel")  # a candidate holds its kernel's parameters beside these
# They also give the other Learners their features.
_COUNTING_KERNELS = {"strings": "spectrum", "graphs": "wl"}


def build_kernels(job: Job) -> tuple[Kernel, ...]:
    """One, or those that kernel=auto tunes over."""
    section, catalog = job["kernel"], job.catalog
    given = _given_grids(section)
    nodes = [{key: value for key, value in section.items() if key not in KERNEL_GRIDS}]
    if section.get("name") == "auto":
        names = dict.fromkeys(as_list("kernel.kernels", section["kernels"]))
        nodes = [job.section("kernel", name) for name in names]
    kernels = tuple(_build(node, given, catalog) for node in nodes)
    if len({kernel.takes for kernel in kernels}) > 1:
        raise InputError("The kernels in kernel.kernels take different inputs. Sweep them instead.")
    return kernels


def kernels_for(dataset: Dataset, kernels: tuple[Kernel, ...], job: Job) -> tuple[Kernel, ...]:
    """For sparse rows, kernel=auto takes the linear kernel in place of any that cannot."""
    if len(kernels) == 1 or not dataset.is_sparse or all(each.takes_sparse for each in kernels):
        return kernels  # a lone one is refused later
    others = (each for each in kernels if each.takes_sparse and each.name != "linear")
    return (kernel_named("linear", job), *others)


def kernel_named(name: str, job: Job) -> Kernel:
    """As its YAML has it, whatever the `kernel` keys say."""
    return _build(job.section("kernel", name), {}, job.catalog)


def counting_kernel(kind: str, chosen: tuple[Kernel, ...], job: Job) -> Counting | None:
    """What gives a kind of Dataset its features: a chosen kernel if one can. Vectors need none."""
    if kind not in _COUNTING_KERNELS:
        return None
    default = _build(
        job.section("kernel", _COUNTING_KERNELS[kind]), _given_grids(job["kernel"]), job.catalog
    )
    fitting = (kernel for kernel in (*chosen, default) if kernel.takes == kind)
    return next(kernel for kernel in fitting if isinstance(kernel, Counting))


def kernels_taking(kind: str) -> list[str]:
    """The names of the built-in kernels for a kind of Dataset."""
    if kind in _COUNTING_KERNELS:
        return [_COUNTING_KERNELS[kind]]
    return [name for name in Catalog().paths("kernel") if name not in _COUNTING_KERNELS.values()]


def _given_grids(section: dict[str, Any]) -> Grid:
    return {
        key: checked(f"kernel.{key}", section[key])
        for key in KERNEL_GRIDS
        if section.get(key) is not None
    }


def _build(node: dict[str, Any], given: Grid, catalog: Catalog) -> Kernel:
    named = catalog.locate(node["_target_"]) if "_target_" in node else Kernel
    if callable(named) and not (inspect.isclass(named) and issubclass(named, Kernel)):
        node = _as_custom(node, named, given)
    kind = take_target(node, "kernel", catalog)
    grid = take_grid(node, "kernel", kind.parameters)
    C = grid.pop("C", None) or take_grid(catalog.load("kernel", "linear"), "kernel")["C"]
    grid |= {key: values for key, values in given.items() if key in grid}
    if "sigma" in given and issubclass(kind, Rbf):
        if "gamma" in given:
            raise InputError("kernel.sigma and kernel.gamma set the same thing. Give one of them.")
        grid["gamma"] = checked("kernel.gamma", [0.5 / sigma / sigma for sigma in given["sigma"]])
    kernel: Kernel = kind(**node, grid=grid, C=C)
    return kernel


def _as_custom(node: dict[str, Any], function: Any, given: Grid) -> dict[str, Any]:
    """The node of a user's function or class. Its other keys are the function's parameters."""
    parameters = inspect.signature(function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    own = {key: node[key] for key in node if key not in ("_target_", "name", "takes", "grid")}
    own |= {key: values for key, values in given.items() if key in parameters or takes_any}
    if (kind := node.get("takes", "vectors")) not in get_args(Kind):
        raise unknown("value of kernel.takes", kind, get_args(Kind))
    grid = take_grid(node, "kernel", check=as_list) | own
    if taken := [key for key in _TAKEN_NAMES if key in grid]:
        raise InputError(
            f"A kernel's parameter cannot be called {taken[0]}, which is the learner's own key. "
            f"Wrap {function.__name__} in a function that gives it another name."
        )
    return {
        "_target_": "harness.kernels.custom.Custom",
        "name": node.get("name", function.__name__),
        "grid": grid,
        "function": function,
        "kind": kind,
    }
