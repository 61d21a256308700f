"""From keyword arguments to the Jobs that the same command would have, without Hydra."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from harness.errors import InputError
from harness.locations import CONF
from harness.planning.catalog import GROUPS, Catalog
from harness.planning.jobs import Job
from harness.yaml_files import at, flattened, merged, read_yaml

# By dotted key, with + before a new one. A group's value is a YAML's name, or a section of its own.
Keys = Mapping[str, Any]

# They concern the gate, presets and killable workers, which the Python API does without.
_COMMAND_ONLY = (
    "tolerance",
    "sweeps",
    "experiment",
    "hydra",
    "compute.name",
    "compute.timeout",
)
_OTHER_NAMES = {  # scikit-learn's, which TunedSVC keeps
    "n_jobs": "compute__workers",
    "random_state": "seed",
    "scoring": "metric",
    "cv": "cv__outer and cv__inner",
}


def plain(value: Any) -> Any:
    """NumPy's arrays and numbers, tuples and ranges as the lists and numbers that YAML holds."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [plain(each) for each in value]
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    return value


def jobs_for(sweep: Iterable[Keys], shared: Keys) -> list[Job]:
    """A Job for each point of the sweep, with the `shared` dotted keys."""
    for key in shared:
        if key.startswith(_COMMAND_ONLY):
            raise InputError(f"{key} is a key of the command, and has no meaning in Python.")
        if key in _OTHER_NAMES:
            raise InputError(f"{key} is called {_OTHER_NAMES[key]} here, as in the command.")
    catalog = Catalog()
    jobs = [_job({**point, **plain(dict(shared))}, shared, catalog) for point in sweep]
    for key in shared:
        if not any(key in job.typed for job in jobs):
            catalog.refuse_key(key, True, lambda key: key.replace(".", "__"))
    return jobs


def _job(keys: Keys, typed: Keys, catalog: Catalog) -> Job:
    config = read_yaml(CONF / "config.yaml")
    chosen = {group: name for entry in config.pop("defaults")[1:] for group, name in entry.items()}
    fitting = {key: value for key, value in keys.items() if key in GROUPS}
    for group, choice in (chosen | fitting).items():
        if choice is not None:
            section = choice if isinstance(choice, dict) else catalog.load(group, str(choice))
            config = merged(config, {group: dict(section)})
    for key, value in keys.items():
        if key not in GROUPS and (key.startswith("+") or at(config, key, ...) is not ...):
            fitting[key] = value
            for step in reversed(key.lstrip("+").split(".")):
                value = {step: value}
            config = merged(config, value)
    set_keys = frozenset(key.lstrip("+") for key in flattened(fitting))
    return Job(config, catalog, tuple(k for k in fitting if k in typed), set_keys, catalog.load)
