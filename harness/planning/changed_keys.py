"""Which keys of a job the user changed, and which of those reach a Learner."""

from collections.abc import Iterable
from typing import Any

from harness.kernels.vectors import Rbf
from harness.learners.kernel_learner import kernels_of
from harness.planning.catalog import root_defaults
from harness.planning.config import ROOT_GRIDS
from harness.planning.jobs import Job
from harness.planning.kernels import KERNEL_GRIDS
from harness.tuning.tuner import Tuner
from harness.yaml_files import flattened

_AXES = ("kernel", "multiclass")  # always part of a Cell's name, so never an override
# The keys that apply to some Learners and not to others.
_LEARNER_KEYS = {
    *("kernel", "multiclass", "c_per_row", "class_weight", "solver", "tol", "max_iter"),
    *("transform", "scale", "target_scale", "encoding", "ngrams"),
    *("reduce.k", "reduce.kernel", "reduce.gamma", "reduce.degree"),
    *ROOT_GRIDS,
    *(f"kernel.{key}" for key in KERNEL_GRIDS),
}


def used_settings(tuner: Tuner, job: Job) -> dict[str, Any]:
    """The Learner's settings, and `kernel.sigma` where that gave its gamma."""
    settings = dict(tuner.settings)
    if tuner.learner.own_recipe:
        settings.setdefault("transform", "none")
    has_rbf = any(isinstance(kernel, Rbf) for kernel in kernels_of(tuner.learner))
    if has_rbf and job["kernel"].get("sigma") is not None:
        settings["kernel.sigma"] = job["kernel"]["sigma"]
    return settings


def unused(typed_keys: Iterable[str], used: set[str]) -> list[str]:
    return [key for key in typed_keys if key in _LEARNER_KEYS - used]


def overrides(tuner: Tuner, job: Job, section: dict[str, Any]) -> dict[str, Any]:
    """The settings that the user changed. They tell a sweep's Cells apart by name.

    `section` is the Learner's own part of the config, which for a baseline is not the Job's.
    """
    values = job.values | {"learner": section}
    given, defaults, settings = flattened(values), root_defaults(), used_settings(tuner, job)
    changed = {key: value for key, value in settings.items() if key.startswith("reduce")}
    if isinstance(weights := settings.get("class_weight"), dict):  # one value, and no section
        given["class_weight"] = weights
    for key, value in settings.items():
        is_default = defaults.get(key, value) in (given.get(key), value)
        if key == "kernel.matrix" or (key not in _AXES and not is_default):
            is_shorthand = isinstance(value, dict) or given.get(key) == "spectra"
            changed[key] = given[key] if is_shorthand else value
    for group in ("learner", "kernel") if "kernel" in settings else ("learner",):
        name = values[group].get("name")
        if name in job.catalog.paths(group):
            own = flattened(job.section(group, name), f"{group}.")
            own.pop("kernel.path", None)  # kernel.matrix stands for it, without the folder
            changed |= {key: given[key] for key in own if given.get(key, own[key]) != own[key]}
    return changed
