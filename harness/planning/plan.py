"""From a sweep's Jobs to its distinct Cells, in one pass. All is checked before any fit."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from harness.analysis.labels import learner_label
from harness.data.dataset import Dataset
from harness.errors import InputError, Mismatch, note_on
from harness.evaluation.cell import Cell
from harness.evaluation.splits import CrossValidation, Splits, draw_splits
from harness.evaluation.tuning import Tuning
from harness.learners.svm import Svm
from harness.planning import large
from harness.planning.building import Blueprint, load_datasets
from harness.planning.config import Config
from harness.planning.design_checks import design_notes, require_opponent
from harness.planning.inspections import inspections_for
from harness.planning.jobs import Job
from harness.planning.kernel_checks import KernelChecker
from harness.planning.kernels import kernels_taking
from harness.planning.overrides import overrides, unused, used_settings
from harness.planning.tasks import aim_for
from harness.results.record import Judging
from harness.results.secrets import redact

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
    def judging(self) -> Judging:
        data = tuple(dict.fromkeys(cell.dataset.hash for cell in self.cells))
        return Judging(self.config.against, self.config.interval, data)


def plan(jobs: list[Job], draw: Draw = draw_splits) -> Plan:
    blueprints = [Blueprint(job) for job in jobs]
    first = blueprints[0].config
    for key in _WHOLE_COMMAND:
        if any(getattr(each.config, key) != getattr(first, key) for each in blueprints):
            raise InputError(f"{key} holds for the whole command and cannot be swept.")
    planner = _Planner(Plan(first), draw)
    for blueprint in blueprints:
        for dataset in planner.datasets(blueprint):
            planner.add(blueprint, dataset)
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

    def datasets(self, blueprint: Blueprint) -> list[Dataset]:
        config = blueprint.config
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
            self._datasets[key] = load_datasets(config, blueprint.job.catalog)
        return self._datasets[key]

    def add(self, blueprint: Blueprint, dataset: Dataset) -> None:
        """The Cells of the Job's learner and of its baselines."""
        sections = blueprint.learner_sections(dataset)
        try:
            tunings = [blueprint.tuning(dataset, section) for section in sections]
            for tuning in tunings:
                large.require_regions_possible(tuning.learner, blueprint.config)
        except Mismatch as error:
            self.mismatches[str(error)] = None
            return
        if mismatch := _mismatch(tunings, dataset):
            self.mismatches[mismatch] = None
            return
        members = self.plan.studies.setdefault(blueprint.config.study or "default", [])
        for section, tuning in zip(sections, tunings, strict=True):
            cell = self._first_like(self._cell(blueprint, dataset, section, tuning))
            if cell not in members:
                members.append(cell)

    def _cell(
        self, blueprint: Blueprint, dataset: Dataset, section: dict[str, Any], tuning: Tuning
    ) -> Cell:
        job, config = blueprint.job, blueprint.config
        cv = large.cross_validation(blueprint, dataset)
        design = (dataset, cv, config.seed, large.tune_rows(config, dataset))
        if design not in self._splits:
            self._splits[design] = self._draw(*design)
        splits, learner, warnings = self._splits[design], tuning.learner, list[str]()
        if isinstance(learner, Svm):
            learner, warnings = self._kernel_checker.checked(learner, dataset)
        learner = large.approximated(learner, config, dataset, splits)
        n_train = max(len(split.train) for split in splits.outer)
        learner.require_suitable(dataset, learner.options.rows_in_one_fit(n_train), tuning.memory)
        cell = Cell(
            dataset,
            splits,
            replace(tuning, learner=learner),
            overrides(learner, job, section),
            json.loads(redact(json.dumps(job.values | {"learner": section}, default=repr))),
            tuple(warnings),
            inspections=inspections_for(config, dataset, splits, tuning),
            permutations=config.permutations,
            aim_notes=aim_for(dataset, config).notes,
        )
        for note in (*cell.data_notes, *design_notes(cell, job.typed), *warnings):
            self.plan.notes[note_on(dataset.name, note)] = None
        self.used |= used_settings(learner, job).keys()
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


def _mismatch(tunings: list[Tuning], dataset: Dataset) -> str | None:
    for learner in (each.learner for each in tunings if each.learner.family == "svm"):
        for kernel in learner.options.kernels:
            if kernel.takes not in (dataset.kind, "rows"):
                fitting = ", ".join(kernels_taking(dataset.kind))
                words = f" For its words, add dataset.text='{dataset.columns[0].name}'."
                return (
                    f"The {kernel.name} kernel takes {kernel.takes}, and '{dataset.name}' holds "
                    f"{dataset.kind}. For those there is kernel={fitting}."
                ) + (words if dataset.kind == "strings" and dataset.source != "bundled" else "")
    return None
