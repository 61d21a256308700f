"""Hydra's flags and keys that have no meaning here, and what to use in their place."""

import re
from typing import Any

from harness.errors import InputError

REFUSED_FLAGS = {
    ("--config-path", "-cp"): "Add your YAML files with --config-dir.",
    ("--config-name", "-cn"): "Save your keys as a preset, and choose it with experiment=NAME.",
    ("--experimental-rerun",): "The same command goes on from the work that is finished.",
    ("--shell-completion", "-sc"): "--cfg job prints the keys.",
    ("--hydra-help",): "See --help.",
}
# Those that work, with their values.
_KEYS = r"hydra/launcher=|hydra\.launcher\.|hydra/sweeper=basic$|hydra\.sweeper\.params"
_MODES = r"hydra\.mode=(RUN|MULTIRUN)$"
_ADVICE = {
    r"hydra.(run|sweep|output)(\b|_)|hydra.job.chdir": "All output goes to workspace=DIR.",
    r"hydra.searchpath": "Add your YAML files with --config-dir.",
    r"hydra.sweeper": "Only the basic sweeper is used. To tune, give a list, as in C=[1,10].",
    r"hydra.mode": "It is RUN or MULTIRUN.",
    r"": "Of Hydra's keys, hydra/launcher, hydra.launcher, hydra.mode and a preset's "
    "hydra.sweeper.params work.",
}


def check_hydra_keys(keys: dict[str, Any]) -> None:
    for key, value in keys.items():
        if not re.match(f"{_KEYS}|{_MODES}", f"{key}={value}"):
            advice = next(text for start, text in _ADVICE.items() if re.match(start, key))
            raise InputError(f"{key}={value} is not supported. {advice}")
