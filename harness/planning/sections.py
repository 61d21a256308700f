"""The parts that every YAML has: the class that it names, and its grid."""

import dataclasses
from collections.abc import Callable
from typing import Any

from harness.errors import InputError, unknown
from harness.grids import Grid, checked
from harness.planning.catalog import Catalog


def take_target(node: dict[str, Any], group: str, catalog: Catalog) -> Any:
    """Takes `_target_` out of `node` and returns its class, once the other keys fit it."""
    if "_target_" not in node:
        example = "file" if group == "dataset" else "NAME"
        raise InputError(
            f"The YAML of this {group} needs a _target_, or another to build on, as in "
            f"defaults: [{example}, _self_]."
        )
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


def take_grid(
    node: dict[str, Any],
    group: str,
    required: tuple[str, ...] = (),
    check: Callable[[str, Any], list[Any]] = checked,
) -> Grid:
    """Takes `grid` out of `node`, with each parameter's values as a list."""
    grid = node.pop("grid", None) or {}
    if not isinstance(grid, dict):
        raise InputError(f"{group}.grid must hold parameters and their values, not {grid!r}.")
    if absent := [key for key in required if key not in grid]:
        raise InputError(f"The YAML of this {group} needs {', '.join(absent)} under grid.")
    return {key: check(f"{group}.grid.{key}", values) for key, values in grid.items()}
