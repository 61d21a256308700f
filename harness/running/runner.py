"""Carries out a Plan: resume, compute, save, publish, report."""

import filecmp
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from msgspec.structs import replace

from harness.errors import InputError
from harness.evaluation.cell import Cell
from harness.planning.config import Compute
from harness.planning.plan import Plan
from harness.results.record import Result
from harness.results.workspace import Workspace
from harness.running.execution import Observer, execute
from harness.running.pools.opening import open_pool
from harness.running.publisher import Publisher
from harness.tracking.store import server_uri

# Computes Cells, saves each one's Result in the workspace, and yields it.
Computer: TypeAlias = Callable[[list[Cell], Compute, Workspace, Observer], Iterator[Result]]


@dataclass(frozen=True)
class Outcome:
    results: list[Result]  # of the Plan's Cells, in its order
    n_resumed: int
    reports: list[Path]


def on_pool(
    cells: list[Cell], compute: Compute, workspace: Workspace, observer: Observer
) -> Iterator[Result]:
    with closing(open_pool(compute, workspace.warn)) as pool:
        yield from execute(cells, pool, observer, workspace)


def run(
    plan: Plan, workspace: Workspace, command: str, observer: Observer, computer: Computer = on_pool
) -> Outcome:
    cells, uri = plan.cells, server_uri(plan.config.tracking.uri)
    if len({cell.info.id for cell in cells}) < len(cells):
        raise InputError("search cannot be swept: every Search computes the same Cell.")
    results = _resume(cells, workspace)
    n_resumed = len(results)
    members = {name: dict.fromkeys(c.info.id for c in each) for name, each in plan.studies.items()}
    for name, ids in members.items():
        workspace.extend_study(name, list(ids), command)
        workspace.remember_server(name, plan.config.tracking.uri)

    publisher = Publisher(workspace, uri, list(members))
    if todo := [cell for cell in cells if cell.info.id not in results]:
        for result in computer(todo, plan.config.compute, workspace, observer):
            results[result.cell.id] = result
            for name in (name for name, ids in members.items() if result.cell.id in ids):
                publisher.publish(name, [result])
    observer.concluding()
    reports = [_conclude(name, workspace, publisher) for name in members]
    publisher.finish()
    return Outcome([results[cell.info.id] for cell in cells], n_resumed, reports)


def _resume(cells: list[Cell], workspace: Workspace) -> dict[str, Result]:
    results = {}
    for cell in cells:
        if result := workspace.reusable_result(cell.info):
            if result.cell.dataset != cell.info.dataset:  # the same data under another name
                config = result.cell.config | {"dataset": cell.config["dataset"]}
                renamed = replace(result.cell, dataset=cell.info.dataset, config=config)
                result = replace(result, cell=renamed)
                workspace.save_result(result)
            results[cell.info.id] = result
        elif "kernel.matrix" in cell.info.settings:
            _require_own_name(cell, workspace.load_result(cell.info.id))
    return results


def _require_own_name(cell: Cell, earlier: Result | None) -> None:
    """An id knows a matrix by its name alone, so another of that name would replace its Result."""
    if earlier:
        old, new = (
            Path(c["kernel"]["path"]).expanduser() for c in (earlier.cell.config, cell.config)
        )
        if old.is_file() and not filecmp.cmp(old, new, shallow=False):
            raise InputError(
                f"The workspace has a Result for {old}, another matrix of the same name. "
                f"Rename {new}."
            )


def _conclude(name: str, workspace: Workspace, publisher: Publisher) -> Path:
    """Reports on the whole Study, with what other commands have added to it meanwhile."""
    from harness.report.page import write_report  # seaborn takes a second to import

    with workspace.lock("reports"):
        study = workspace.study(name)
        results = workspace.results(study)
        publisher.publish(name, results)
        report = write_report(study, results, workspace.report_folder(name))
    publisher.attach(study)
    return report
