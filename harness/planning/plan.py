"""From a sweep's Jobs to its distinct Cells, in one pass. All is checked before any fit."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from harness.data.dataset import Dataset
from harness.errors import InputError, Mismatch, note_on
from harness.evaluation.cell import Cell
from harness.evaluation.splits import CrossValidation, Splits, draw_splits
from harness.learners.kernel_learner import KernelLearner, kernels_of
from harness.planning import large
from harness.planning.changed_keys import overrides, unused, used_settings
from harness.planning.config import Config
from harness.planning.datasets import load_datasets
from harness.planning.design_checks import design_notes, require_opponent
from harness.planning.inspections import inspections_for
from harness.planning.jobs import Job
from harness.planning.kernel_checks import KernelChecker
from harness.planning.kernels import kernels_taking
from harness.planning.specs import CheckedJob
from harness.results.cell_names import learner_label
from harness.results.record import ReadingOptions
from harness.results.secrets import redact
from harness.tuning.spec import Spec

Draw = Callable[[Dataset, CrossValidation, int, int | None], Splits]

_WHOLE_COMMAND = ("workspace", "tracking", "compute", "tolerance", "against", "interval")


@dataclass
class Plan:
    config: Config  # of the first Job, for the keys that hold for the whole command
    studies: dict[str, list[Cell]] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)  # an ordered set

    @property
    def cells(self) -> list[Cell]:
        return list(dict.fromkeys(cell for cells in self.studies.values() for cell in cells))

    @property
    def reading_options(self) -> ReadingOptions:
        data = tuple(dict.fromkeys(cell.dataset.hash for cell in self.cells))
        ids = tuple(cell.info.id for cell in self.cells)
        return ReadingOptions(self.config.against, self.config.interval, data, (ids,))


def plan(jobs: list[Job], draw: Draw = draw_splits) -> Plan:
    checked_jobs = [CheckedJob(job) for job in jobs]
    first = checked_jobs[0].config
    for key in _WHOLE_COMMAND:
        if any(getattr(each.config, key) != getattr(first, key) for each in checked_jobs):
            raise InputError(f"{key} holds for the whole command and cannot be swept.")
    planner = _Planner(Plan(first), draw)
    for checked in checked_jobs:
        for dataset in planner.datasets(checked):
            planner.add(checked, dataset)
    planned = planner.plan
    if not planned.cells:
        raise InputError(next(iter(planner.mismatches)))
    require_opponent(first.against, planned.cells)
    notes = [f"Skipped. {text}" for text in planner.mismatches]
    given = dict.fromkeys(key for job in jobs for key in job.typed)
    notes += [f"{key} has no effect: no Cell here uses it." for key in unused(given, planner.used)]
    planned.notes |= dict.fromkeys(notes)
    return planned


class _Planner:
    """Remembers what the Jobs of a sweep share, so that each is loaded, drawn or checked once."""

    def __init__(self, plan: Plan, draw: Draw) -> None:
        self.plan, self._draw = plan, draw
        self.used: set[str] = set()  # the keys that reached some Learner
        self.mismatches: dict[str, None] = {}
        self._kernel_checker = KernelChecker()
        self._datasets: dict[str, list[Dataset]] = {}
        self._splits: dict[tuple[Dataset, CrossValidation, int, int | None], Splits] = {}
        self._cells: dict[tuple[str, str], Cell] = {}

    def datasets(self, checked: CheckedJob) -> list[Dataset]:
        config = checked.config
        key = json.dumps(
            [
                config.dataset,
                config.dataset["max_rows"] and config.seed,
                config.cv.gap,
                config.cv.outer_splitter is None,
                config.task,
            ],
            default=id,
        )
        if key not in self._datasets:
            self._datasets[key] = load_datasets(config, checked.job.catalog)
        return self._datasets[key]

    def add(self, checked: CheckedJob, dataset: Dataset) -> None:
        """The Cells of the Job's learner and of its baselines."""
        sections = checked.learner_sections(dataset)
        try:
            specs = [checked.spec(dataset, section) for section in sections]
            for spec in specs:
                large.require_regions_possible(spec.learner, checked.config)
        except Mismatch as error:
            self.mismatches[str(error)] = None
            return
        if mismatch := _mismatch(specs, dataset):
            self.mismatches[mismatch] = None
            return
        members = self.plan.studies.setdefault(checked.config.study or "default", [])
        for section, spec in zip(sections, specs, strict=True):
            cell = self._first_like(self._cell(checked, dataset, section, spec))
            if cell not in members:
                members.append(cell)

    def _cell(
        self, checked: CheckedJob, dataset: Dataset, section: dict[str, Any], spec: Spec
    ) -> Cell:
        job, config = checked.job, checked.config
        cv = large.cross_validation(checked, dataset)
        design = (dataset, cv, config.seed, large.tune_rows(config, dataset))
        if design not in self._splits:
            self._splits[design] = self._draw(*design)
        splits, learner, warnings = self._splits[design], spec.learner, list[str]()
        if isinstance(learner, KernelLearner):
            learner, warnings = self._kernel_checker.checked(learner, dataset)
        exact = checked.tuner(replace(spec, learner=learner))
        tuner = large.tuner_for(exact, config, dataset, splits)
        cell = Cell(
            dataset,
            splits,
            tuner,
            overrides(tuner, job, section),
            json.loads(redact(json.dumps(job.values | {"learner": section}, default=repr))),
            tuple(warnings),
            inspections=inspections_for(config, dataset, splits, spec),
            permutations=config.permutations,
            goal_notes=checked.goal(dataset).notes,
        )
        for note in (*cell.data_notes, *design_notes(cell, job.typed, config), *warnings):
            self.plan.notes[note_on(dataset.name, note)] = None
        self.used |= used_settings(tuner, job).keys()
        return cell

    def _first_like(self, cell: Cell) -> Cell:
        first = self._cells.setdefault((cell.info.id, cell.info.search), cell)
        if first.info.fingerprint != cell.info.fingerprint:
            raise InputError(
                "Two different matrices, kernels or learners of this sweep have the same "
                f"name, in '{learner_label(cell.info)}'. Rename one of them."
            )
        if (first.inspections, first.permutations) != (cell.inspections, cell.permutations):
            raise InputError(
                "permutations, probabilities, importance and learning_curve only add to a Cell, "
                "and cannot be swept. Give each one value."
            )
        return first


def _mismatch(specs: list[Spec], dataset: Dataset) -> str | None:
    for spec in specs:
        for kernel in kernels_of(spec.learner):
            if kernel.takes not in (dataset.kind, "rows"):
                fitting = ", ".join(kernels_taking(dataset.kind))
                words = f" For its words, add dataset.text='{dataset.columns[0].name}'."
                return (
                    f"The {kernel.name} kernel takes {kernel.takes}, and '{dataset.name}' holds "
                    f"{dataset.kind}. For those there is kernel={fitting}."
                ) + (words if dataset.kind == "strings" and dataset.source != "bundled" else "")
            if dataset.is_sparse and not kernel.takes_sparse:
                return (
                    f"The {kernel.name} kernel cannot take words or sparse rows, which "
                    f"'{dataset.name}' holds. For those, kernel=linear does well."
                )
    return None
