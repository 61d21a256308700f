"""One job's config, checked and typed. conf/config.yaml holds the defaults."""

import re
import sys
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from joblib import cpu_count

from harness.errors import InputError, unknown
from harness.evaluation.splits import CrossValidation
from harness.grids import as_list
from harness.learners.svm.multiclass import STRATEGIES
from harness.planning.jobs import Job
from harness.planning.memory import usable_memory
from harness.preprocessing.scaling import SCALES
from harness.results.tolerance import Tolerance
from harness.scoring.metrics import METRICS
from harness.tuning.search import SEARCHES
from harness.yaml_files import flattened

T = TypeVar("T")
Count = Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]

_Share = Annotated[float, msgspec.Meta(gt=0, le=1)]
_Rows = Annotated[int, msgspec.Meta(ge=20, le=2**31 - 1)] | Literal["all"] | None

ROOT_GRIDS = ("C", "nu", "epsilon", "cp", "min_leaf")
MEMORY_SHARE = 0.5
CHOICES = {
    "multiclass": [*STRATEGIES, "ovr"],
    "task": ["classification", "regression", "novelty", "null"],
    "scale": SCALES,
    "class_weight": ["balanced", "none", "null"],
    "metric": [*METRICS, "null"],
    "interval": ["calibrated", "corrected_t"],
    "solver": ["dual", "primal", "auto"],
    "search": [*SEARCHES],
}


class _Section(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Reduce(_Section):
    name: Literal["none", "pca", "kernel_pca", "anova", "rfe"]
    k: Any
    kernel: str
    gamma: Any
    degree: Any


class Compute(_Section):
    name: Literal["local", "dask"]
    workers: Annotated[int, msgspec.Meta(ge=1, le=1024)] | None
    memory: str | float | None
    timeout: Annotated[float, msgspec.Meta(gt=0)] | None = None
    address: str | None = None

    def n_workers(self) -> int:
        return self.workers or int(cpu_count())

    def bytes_given(self) -> int | None:
        if self.memory is None:
            return None
        from pydantic import ByteSize, TypeAdapter

        try:  # 4Gi, as clusters write it, is 4GiB
            size = (
                re.sub("(?i)i$", "iB", self.memory) if isinstance(self.memory, str) else self.memory
            )
            total = int(TypeAdapter(ByteSize).validate_python(size))
        except (ValueError, OverflowError):
            total = 0
        if not 1e6 <= total < sys.maxsize:
            raise InputError(
                f"compute.memory={self.memory} must be a size of at least 1MB, such as 4GB."
            )
        return total

    def bytes_per_worker(self) -> int:
        """On another cluster this is only a ceiling, which its pool lowers."""
        if self.address:
            return self.bytes_given() or sys.maxsize
        total = self.bytes_given() or MEMORY_SHARE * usable_memory()
        return int(total / self.n_workers())


class Tracking(_Section):
    uri: str | None


class Config(_Section):
    dataset: dict[str, Any]
    task: Literal["classification", "regression", "novelty"] | None
    learner: dict[str, Any]
    kernel: dict[str, Any]
    C: Any
    nu: Any
    epsilon: Any
    cp: Any
    min_leaf: Any
    c_per_row: bool
    multiclass: str
    transform: Any
    scale: str | list[str]
    target_scale: Any
    encoding: Any
    reduce: Reduce
    ngrams: Any
    class_weight: str | dict[Any, Any] | None
    solver: str
    tol: Annotated[float, msgspec.Meta(ge=1e-9, le=0.1)]
    max_iter: Count | None
    metric: str | None
    probabilities: bool
    threshold: Any
    min_sensitivity: _Share | None
    min_specificity: _Share | None
    miss_cost: Annotated[float, msgspec.Meta(ge=1e-6, le=1e6)]
    cv: CrossValidation
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
    baselines: list[str] | str | None
    against: str | None
    interval: Literal["calibrated", "corrected_t"]
    permutations: Annotated[int, msgspec.Meta(ge=0, le=100_000)]
    importance: bool
    learning_curve: bool
    tune_rows: _Rows
    region_rows: _Rows
    large: bool
    search: str
    compute: Compute
    tolerance: Tolerance
    study: Annotated[str, msgspec.Meta(min_length=1, max_length=200)] | None
    workspace: str | None
    tracking: Tracking
    sweeps: list[str]

    def __post_init__(self) -> None:
        if self.multiclass == "ovr":
            self.multiclass = "ova"
        if self.dataset.get("normal") is not None:
            if self.task not in (None, "novelty"):
                raise InputError(f"dataset.normal is for task=novelty. Remove task={self.task}.")
            self.task = "novelty"


def typed(values: dict[str, Any], kind: type[T], prefix: str = "") -> T:
    """`values` as an instance of `kind`, or an error in the user's terms."""
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        problem, _, where = str(error).replace("`", "").partition(" - at $.")
        problem = problem[0].lower() + problem[1:]
        if not where:
            raise InputError(f"The {prefix.rstrip('.') or 'root'} config: {problem}.") from None
        value = flattened(values).get(where.partition("[")[0], "...")
        raise InputError(f"{prefix}{where}={value} is not allowed: {problem}.") from None


def checked_names(key: str, given: Any, choices: list[str]) -> tuple[str, ...]:
    """Of a key that takes a name or a list of them. Without repeats."""
    for name in (names := as_list(key, given)):
        if name not in choices:
            raise unknown(key, "null" if name is None else name, choices)
    return tuple(dict.fromkeys(names))


def parse_config(job: Job) -> Config:
    values = job.values
    for key, choices in CHOICES.items():
        value = "null" if values.get(key) is None else values[key]
        if key == "scale":
            checked_names(key, value, choices)
            continue
        if isinstance(value, list):
            swept = ",".join(map(str, value))
            raise InputError(f"{key} cannot be tuned. Sweep it instead: {key}={swept} -m")
        if value not in choices and not (key == "class_weight" and isinstance(value, dict)):
            raise unknown(key, value, choices)
    return typed(values, Config)
