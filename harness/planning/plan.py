"""From the configs of a sweep to its distinct Cells, all checked before anything is fitted."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from harness.analysis.labels import learner_label
from harness.data.dataset import Dataset
from harness.errors import WARNING, InputError, note_on
from harness.evaluation.cell import Cell
from harness.evaluation.nested import Tuning
from harness.evaluation.searches import search_for
from harness.evaluation.splits import Splits, draw_splits
from harness.grids import listed
from harness.learners.learner import Learner
from harness.learners.svm import Svm
from harness.planning.building import (
    build_learner,
    build_options,
    load_datasets,
    options_for,
)
from harness.planning.catalog import Catalog
from harness.planning.config import Config, parse_config
from harness.planning.kernel_checks import Examiner
from harness.planning.kernels import kernels_taking
from harness.planning.overrides import overrides, unused, used_settings
from harness.results.metrics import AUC_CAVEAT, auc_misleads
from harness.results.secrets import redact

_WHOLE_COMMAND = ("workspace", "tracking", "compute", "tolerance")


@dataclass
class Plan:
    config: Config  # of the first job, for the keys that hold for the whole command
    studies: dict[str, list[Cell]] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)  # an ordered set

    @property
    def cells(self) -> list[Cell]:
        return list(dict.fromkeys(cell for cells in self.studies.values() for cell in cells))


def plan(
    jobs: list[dict[str, Any]],
    catalog: Catalog,
    typed_keys: Iterable[str] = (),
    draw: Callable[..., Splits] = draw_splits,
) -> Plan:
    """Those of the `typed_keys` that reach no Cell get a note."""
    configs = [parse_config(job) for job in jobs]
    for key in _WHOLE_COMMAND:
        if any(getattr(config, key) != getattr(configs[0], key) for config in configs):
            raise InputError(f"{key} holds for the whole command and cannot be swept.")
    planner = _Planner(Plan(configs[0]), catalog, draw)
    for job, config in zip(jobs, configs, strict=True):
        planner.add(job, config)
    if not planner.cells:
        raise InputError(next(iter(planner.mismatches)))
    planner.plan.notes |= {f"Skipped. {text}": None for text in planner.mismatches}
    for key in unused(typed_keys, planner.used_keys):
        planner.plan.notes[f"{key} has no effect: no Cell here uses it."] = None
    return planner.plan


def _mismatch(learners: list[Learner], dataset: Dataset) -> str | None:
    if any(learner.family == "svm" for learner in learners):
        for kernel in learners[0].options.kernels:
            if kernel.takes not in (dataset.kind, "rows"):
                fitting = ", ".join(kernels_taking(dataset.kind))
                return (
                    f"The {kernel.name} kernel takes {kernel.takes}, and '{dataset.name}' holds "
                    f"{dataset.kind}. For those there is kernel={fitting}."
                )
    return None


class _Planner:
    def __init__(self, plan: Plan, catalog: Catalog, draw: Callable[..., Splits]) -> None:
        self.plan, self.catalog, self.draw = plan, catalog, draw
        self.used_keys: set[str] = set()
        self.examiner = Examiner()
        self.datasets: dict[str, list[Dataset]] = {}
        self.splits: dict[tuple[Any, ...], Splits] = {}
        self.cells: dict[tuple[str, str], Cell] = {}
        self.mismatches: dict[str, None] = {}

    def add(self, job: dict[str, Any], config: Config) -> None:
        options = build_options(config, self.catalog)
        baselines = listed("baselines", config.baselines) if config.baselines else []
        nodes = [config.learner, *(self.catalog.load("learner", name) for name in baselines)]
        members = self.plan.studies.setdefault(config.study or "default", [])
        for dataset in self._datasets(config):
            applying = options_for(dataset, options, config, self.catalog)
            learners = [build_learner(node, applying, self.catalog) for node in nodes]
            if mismatch := _mismatch(learners, dataset):
                self.mismatches[mismatch] = None
                continue
            for node, learner in zip(nodes, learners, strict=True):
                cell = self._cell(dataset, learner, job | {"learner": node}, config)
                first = self.cells.setdefault((cell.info.id, cell.info.search), cell)
                if first.info.fingerprint != cell.info.fingerprint:
                    raise InputError(
                        "Two different matrices, kernels or learners of this sweep have the same "
                        f"name, in '{learner_label(cell.info)}'. Rename one of them."
                    )
                if first not in members:
                    members.append(first)

    def _datasets(self, config: Config) -> list[Dataset]:
        key = json.dumps([config.dataset, config.dataset["max_rows"] and config.seed], default=id)
        if key not in self.datasets:
            self.datasets[key] = load_datasets(config, self.catalog)
        return self.datasets[key]

    def _cell(
        self, dataset: Dataset, learner: Learner, job: dict[str, Any], config: Config
    ) -> Cell:
        cv = (config.cv.outer, config.cv.inner, config.cv.repeats, config.seed)
        if (dataset, cv) not in self.splits:
            self.splits[dataset, cv] = self.draw(dataset, *cv)
        splits = self.splits[dataset, cv]
        warnings: list[str] = []
        if isinstance(learner, Svm):
            learner, warnings = self.examiner.examine(learner, dataset)
        for note in (*dataset.notes, *splits.notes, *warnings):
            self.plan.notes[note_on(dataset.name, note)] = None
        if learner.family == "svm" and auc_misleads(config.metric, len(dataset.classes)):
            self.plan.notes[note_on(dataset.name, WARNING + AUC_CAVEAT)] = None
        tuning = Tuning(
            learner,
            config.metric,
            search_for(learner, config.search),
            config.seed,
            config.compute.bytes_per_worker(),
        )
        stored = json.loads(redact(json.dumps(job, default=repr)))
        self.used_keys |= used_settings(learner, job).keys()
        changed = overrides(learner, job, self.catalog)
        return Cell(dataset, splits, tuning, changed, stored, tuple(warnings))
