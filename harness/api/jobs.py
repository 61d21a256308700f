"""From keyword arguments to the configs that Hydra would compose for the same command."""

import re
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from harness.errors import InputError, unknown
from harness.locations import CONF
from harness.planning.catalog import Catalog
from harness.yaml_files import flattened, read_yaml

Job = dict[str, Any]

# They concern files, servers, presets and killable workers, which the Python API does without.
_COMMAND_ONLY = (
    "workspace",
    "tracking",
    "tolerance",
    "sweeps",
    "experiment",
    "compute.name",
    "compute.timeout",
)
_OTHER_NAMES = {  # scikit-learn's, which TunedSVC keeps
    "n_jobs": "compute__workers",
    "random_state": "seed",
    "scoring": "metric",
    "cv": "cv__outer and cv__inner",
}
_UNLISTED = re.compile(r"\._|\.grid\.|^dataset\.rows$|^(kernel|learner|reduce)\.name$")


def plain(value: Any) -> Any:
    """NumPy's arrays and numbers, tuples and ranges as the lists and numbers that YAML holds."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [plain(each) for each in value]
    return value


def compose(choices: Iterable[Mapping[str, Any]], keys: Mapping[str, Any]) -> list[Job]:
    """A job for each choice, which gives config groups the name of a YAML, or a node of its own.

    Each of the dotted `keys` is set in the jobs that have it, and one must.
    """
    jobs = [_with_groups(choice) for choice in choices]
    known = [set(flattened(job)) for job in jobs]
    for key, value in keys.items():
        if key.startswith(_COMMAND_ONLY):
            raise InputError(f"{key} is a key of the command, and has no meaning in Python.")
        having = [job for job, its_keys in zip(jobs, known, strict=True) if key in its_keys]
        if key in _OTHER_NAMES:
            raise InputError(f"{key} is called {_OTHER_NAMES[key]} here, as in the command.")
        if not having:
            raise unknown("key", key.replace(".", "__"), _keywords(set().union(*known), key))
        *sections, last = key.split(".")
        for job in having:
            reduce(dict.__getitem__, sections, job)[last] = plain(value)
    return jobs


def _with_groups(choice: Mapping[str, Any]) -> Job:
    job = read_yaml(CONF / "config.yaml")
    defaults = dict(item for each in job.pop("defaults")[1:] for item in each.items())
    for group, chosen in (defaults | dict(choice)).items():
        if chosen is not None:
            node = chosen if isinstance(chosen, dict) else Catalog().load(group, str(chosen))
            job[group] = job.get(group, {}) | node
    return job


def _keywords(known: set[str], near: str) -> list[str]:
    """The keys as Python spells them: those of `near`'s section, if there is such a section."""
    usable = [
        key for key in known if not key.startswith(_COMMAND_ONLY) and not _UNLISTED.search(key)
    ]
    section = [key for key in usable if key.startswith(near.partition(".")[0] + ".")]
    return [key.replace(".", "__") for key in section or usable]
