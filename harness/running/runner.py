"""Carries out a Plan: resume, compute, save, publish, report."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from harness.errors import InputError
from harness.evaluation.cell import Cell
from harness.results.mlflow_store import server_uri
from harness.results.record import Result
from harness.results.workspace import Workspace
from harness.running.execution import Observer, execute
from harness.running.plan import Plan
from harness.running.pool import ProcessPool
from harness.running.publisher import Publisher


@dataclass(frozen=True)
class Outcome:
    results: list[Result]  # of the Plan's Cells, in its order
    n_resumed: int
    reports: list[Path]


def saved_result(cell: Cell, workspace: Workspace) -> Result | None:
    """The Cell's Result, if computing it again would give the same."""
    result = workspace.load_result(cell.info.id)
    if result and result.cell.fingerprint == cell.info.fingerprint and result.status != "failed":
        return result
    return None


def run(plan: Plan, workspace: Workspace, command: str, observer: Observer) -> Outcome:
    cells = plan.cells
    if len({cell.info.id for cell in cells}) < len(cells):
        raise InputError("search cannot be swept: every Search computes the same Cell.")
    results = _resume(cells, workspace)
    n_resumed = len(results)
    members = {name: [cell.info.id for cell in each] for name, each in plan.studies.items()}
    studies = [workspace.extend_study(name, ids, command) for name, ids in members.items()]

    publisher = Publisher(workspace, server_uri(plan.config.tracking.uri), list(members))
    if todo := [cell for cell in cells if cell.info.id not in results]:
        with closing(ProcessPool(plan.config.compute.n_workers())) as pool:
            for result in execute(todo, pool, observer, workspace):
                results[result.cell.id] = result
                for name in (name for name, ids in members.items() if result.cell.id in ids):
                    publisher.publish(name, [result])

    from harness.report.page import write_report  # seaborn takes a second to import

    reports = []
    for study in studies:
        whole = workspace.results(study)
        publisher.publish(study.name, whole)
        reports.append(write_report(study, whole, workspace.report_folder(study.name)))
    publisher.finish()
    return Outcome([results[cell.info.id] for cell in cells], n_resumed, reports)


def _resume(cells: list[Cell], workspace: Workspace) -> dict[str, Result]:
    results = {}
    for cell in cells:
        if result := saved_result(cell, workspace):
            if result.cell.dataset != cell.info.dataset:  # the same data under another name
                result = replace(result, cell=replace(result.cell, dataset=cell.info.dataset))
                workspace.save_result(result)
            results[cell.info.id] = result
    return results
