"""From keyword arguments to the Jobs that the same command would have."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from harness.errors import InputError
from harness.planning.catalog import Catalog
from harness.planning.interpolation import Verbatim
from harness.planning.jobs import Job, Keys, compose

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
    return Verbatim(value) if isinstance(value, str) and "${" in value else value


def jobs_for(sweep: Iterable[Keys], shared: Mapping[str, Any]) -> list[Job]:
    """A Job for each point of the sweep, with the `shared` dotted keys."""
    for key in shared:
        if key.startswith(_COMMAND_ONLY):
            raise InputError(f"{key} is a key of the command, and has no meaning in Python.")
        if key in _OTHER_NAMES:
            raise InputError(f"{key} is called {_OTHER_NAMES[key]} here, as in the command.")
    points = ({**point, **plain(dict(shared))} for point in sweep)
    return compose(points, Catalog(), shared, lambda key: key.replace(".", "__"))
