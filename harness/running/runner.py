"""Carries out a Plan: resume, compute, save, publish, report."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from harness.errors import InputError
from harness.evaluation.cell import Cell
from harness.planning.config import Compute
from harness.planning.plan import Plan
from harness.results.record import Result, StudyRecord
from harness.results.workspace import Workspace
from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.opening import open_pool
from harness.running.pools.pool import ProcessPool
from harness.running.publisher import Publisher
from harness.running.resume import finished_result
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
    plan: Plan,
    workspace: Workspace,
    command: str,
    observer: Observer,
    computer: Computer = on_pool,
    reports_on_worker: bool = False,
) -> Outcome:
    cells, uri = plan.cells, server_uri(plan.config.tracking.uri)
    if len({cell.info.id for cell in cells}) < len(cells):
        raise InputError("search cannot be swept: every Search computes the same Cell.")
    results = {c.info.id: found for c in cells if (found := finished_result(c, workspace))}
    n_resumed, reading_options = len(results), plan.reading_options
    members = {name: dict.fromkeys(c.info.id for c in each) for name, each in plan.studies.items()}
    unrecorded = dict(members)  # Studies in which this command has finished nothing yet
    for name, ids in members.items():
        is_news = bool(results.keys() & (ids.keys() - workspace.studies.record(name).cell_ids))
        workspace.studies.extend(name, list(ids), reading_options)
        workspace.studies.remember_server(name, plan.config.tracking.uri)
        if is_news or results.keys() >= ids.keys():
            workspace.studies.record_command(name, command, list(unrecorded.pop(name)))

    publisher = Publisher(workspace, uri, list(members))
    if todo := [cell for cell in cells if cell.info.id not in results]:
        for result in computer(todo, plan.config.compute, workspace, observer):
            results[result.cell.id] = result
            for name in (name for name, ids in members.items() if result.cell.id in ids):
                if result.status != "failed" and name in unrecorded:
                    workspace.studies.record_command(name, command, list(unrecorded.pop(name)))
                publisher.publish(name, [result], reading_options)
    in_order = [results[cell.info.id] for cell in cells]
    observer.concluding(in_order, n_resumed)
    reports = [conclude(name, workspace, publisher, reports_on_worker) for name in members]
    publisher.finish()
    return Outcome(in_order, n_resumed, reports)


def conclude(
    name: str, workspace: Workspace, publisher: Publisher, on_worker: bool = False
) -> Path:
    """Reports on the whole Study, with what other commands have added to it meanwhile.

    On a worker, the drawing runs beside MLflow's thread and does not take turns with it.
    """
    folder = workspace.report_folder(name)
    with workspace.lock("reports"):
        study = workspace.studies.record(name)
        results = workspace.results(study)
        publisher.mirror(study, results)
        if not study.cell_ids:
            shutil.rmtree(folder, ignore_errors=True)
        elif on_worker:
            with closing(ProcessPool(1)) as pool:
                pool.submit(_write_report, study, results, folder).result()
        else:
            _write_report(study, results, folder)
    publisher.attach(study)
    return folder / "report.html"


def _write_report(study: StudyRecord, results: list[Result], folder: Path) -> None:
    from harness.report.page import write_report  # seaborn takes a second to import

    write_report(study, results, folder)
