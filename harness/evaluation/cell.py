"""A Cell: Dataset x Learner x splits x metric, and the two hashes that identify its Result."""

import hashlib
import inspect
import json
import platform
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from harness.data.dataset import Dataset
from harness.errors import InputError
from harness.evaluation.nested import Tuning
from harness.evaluation.splits import Splits
from harness.kernels.custom import Custom
from harness.learners.baseline import Baseline
from harness.learners.learner import Learner
from harness.locations import PACKAGE
from harness.results.record import CellInfo, DatasetInfo

_COMPUTING_CODE = (
    "evaluation/**/*.py",
    "learners/*.py",
    "kernels/*.py",
    "solvers/*.py",
    "data/folds.py",
    "results/metrics.py",
    "grids.py",
)
_COMPUTING_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "clarabel")


@cache
def library_versions() -> dict[str, str]:
    names = ("svm-harness", *_COMPUTING_LIBRARIES, "pandas", "mlflow", "hydra-core")
    return {"python": platform.python_version()} | {name: version(name) for name in names}


@cache
def code_digest() -> str:
    """Covers the code and the libraries that compute a Result."""
    files = sorted(path for pattern in _COMPUTING_CODE for path in PACKAGE.glob(pattern))
    libraries = [library_versions()[name] for name in _COMPUTING_LIBRARIES]
    return _digest([path.read_text("utf-8") for path in files], libraries)


def _digest(*parts: Any) -> str:
    text = json.dumps(parts, sort_keys=True, default=repr)  # a grid from Python may hold objects
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def named_code(learner: Learner) -> list[object]:
    """The classes and functions that the YAML files name, with the source of the user's own."""
    kernels = learner.options.kernels if learner.family == "svm" else ()
    named: list[Any] = [type(learner), *map(type, kernels)]
    named += [kernel.function for kernel in kernels if isinstance(kernel, Custom)]
    named += [type(learner.estimator)] if isinstance(learner, Baseline) else []
    parts: list[object] = [kernel.identity() for kernel in kernels]
    for each in named:
        # The whole module counts, since a function may call its neighbours.
        file = Path(getattr(inspect.getmodule(each), "__file__", None) or "")
        is_users = each.__module__.split(".")[0] not in ("harness", "sklearn") and file.is_file()
        parts += [each.__name__, hashlib.sha256(file.read_bytes()).hexdigest() if is_users else ""]
    return parts


@dataclass(frozen=True, eq=False)
class Cell:
    dataset: Dataset
    splits: Splits
    tuning: Tuning
    overrides: dict[str, Any]
    config: dict[str, Any]
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        n_train = max(len(split.train) for split in self.splits.outer)
        self.tuning.learner.require_suitable(self.dataset, n_train, self.tuning.memory)
        if self.tuning.metric == "auc":
            for split in (*self.splits.outer, *(s for folds in self.splits.inner for s in folds)):
                if np.ptp(self.dataset.y[split.test]) == 0:
                    raise InputError(
                        f"metric=auc needs two classes in every test fold, and a fold of "
                        f"'{self.dataset.name}' has one. Use fewer folds, or another metric."
                    )

    @cached_property
    def info(self) -> CellInfo:
        dataset, tuning, learner = self.dataset, self.tuning, self.tuning.learner
        what = (dataset.hash, self.splits.info.hash, tuning.metric, tuning.seed)
        return CellInfo(
            id=_digest(what, learner.name, learner.settings, learner.candidates),
            fingerprint=_digest(code_digest(), tuning.search, named_code(learner)),
            dataset=DatasetInfo(
                name=dataset.name,
                hash=dataset.hash,
                source=dataset.source,
                credit=dataset.credit,
                target=dataset.target,
                n_rows=len(dataset),
                n_features=len(dataset.columns),
                classes=list(dataset.classes),
                class_counts=np.bincount(dataset.y).tolist(),
                n_groups=None if dataset.groups is None else len(np.unique(dataset.groups)),
                bayes_error=dataset.bayes_error,
                notes=[*dataset.notes, *self.splits.notes],
            ),
            splits=self.splits.info,
            metric=tuning.metric,
            search=tuning.search,
            learner=learner.name,
            family=learner.family,
            settings=learner.settings,
            overrides=self.overrides,
            candidates=learner.candidates,
            notes=list(self.notes),
            versions=library_versions(),
            config=self.config,
        )

    @property
    def n_fits(self) -> int:
        """Candidates x inner folds, and a refit, for each outer fold."""
        per_fold = len(self.tuning.learner.candidates) * self.splits.info.inner + 1
        return len(self.splits.outer) * per_fold
