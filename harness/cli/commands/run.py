"""The main job: run one Cell or a sweep, then report."""

import re
import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from harness.cli.arguments import config_parser, open_workspace
from harness.console import err, out, print_table, working
from harness.errors import InputError
from harness.results.record import Result
from harness.results.secrets import redact
from harness.results.workspace import Workspace, workspace_path
from harness.running.pools.processes import warm_up

if TYPE_CHECKING:
    from harness.planning.plan import Plan


def main(arguments: list[str]) -> int:
    parser = config_parser("")
    parser.add_argument("--dry-run", action="store_true")
    parser.add_argument("--run", "-r", action="store_true")  # as without -m
    parser.add_argument("--cfg", "-c", choices=["job", "hydra", "all"])
    parser.add_argument("--resolve", action="store_true")
    parser.add_argument("--package", "-p")
    topics = ["defaults", "defaults-tree", "plugins", "searchpath"]
    parser.add_argument("--info", "-i", nargs="?", const="defaults", choices=topics)
    options = parser.parse_intermixed_args(arguments)
    if (options.resolve or options.package) and not options.cfg:
        parser.error("--resolve and --package go with --cfg")
    if options.run and options.multirun:
        parser.error("--run and --multirun exclude each other")
    if options.cfg or options.info:
        from harness.cli.composition.show_config import show_config

        show_config(options)
        return 0
    has_pool = not any(re.match(r"compute.address=|hydra/launcher=(?!basic)", a) for a in arguments)
    if has_pool and not options.dry_run:
        warm_up()  # before the slow imports, so that the workers' run beside them

    with err.status("Starting"):
        from harness.cli.composition.sweep import compose_sweep
        from harness.cli.planning import plan_command
        from harness.running.progress import progress_bar
        from harness.running.runner import on_pool, run

    with working("Planning"):
        sweep = compose_sweep(options.overrides, options.multirun, options.config_dir)
    launcher = None
    if settings := sweep.launcher():
        from harness.cli.launching.launch import chosen_launcher

        launcher = chosen_launcher(settings)
    plan = plan_command(options, sweep=sweep)
    if launcher and plan.config.compute.name != "local":
        raise InputError("Choose one of compute=dask and hydra/launcher: each spreads the work.")
    workspace = open_workspace(plan.config.workspace)
    if options.dry_run:
        _print_plan(plan, workspace)
        return 0
    command = shlex.join(["python", "-m", "harness", *map(redact, arguments)])
    with progress_bar(partial(_print_answer, plan, workspace)) as observer:
        outcome = run(plan, workspace, command, observer, launcher or on_pool, has_pool)
    _print_next_steps(outcome.reports, plan, workspace)
    return int(any(result.status == "failed" for result in outcome.results))


def _print_plan(plan: "Plan", workspace: Workspace) -> None:
    from harness.results.cell_names import cell_label
    from harness.running.cell_work import CellWork, work_left
    from harness.running.forecast.estimate import forecast

    fits = {cell: CellWork(cell, workspace).n_fits() for cell in plan.cells}
    rows = [
        [cell_label(cell.info), str(cell.info.n_first_candidates), f"{n:,}" if n else "finished"]
        for cell, n in fits.items()
    ]
    print_table(["Cell", "candidates", "fits"], rows)
    out.print(f"{len(fits)} Cells, {sum(fits.values()):,} fits to do.")
    with err.status("Timing a sample"):
        found = forecast(work_left(plan.cells, workspace), plan.config.compute.n_workers())
    if found and (text := found.text()):
        out.print(text)


def _print_answer(
    plan: "Plan", workspace: Workspace, results: list[Result], n_resumed: int
) -> None:
    from harness.cli.tables import print_results

    if n_resumed:
        err.print(f"{n_resumed} of {len(results)} Cells were already finished.")
    for name in plan.studies:
        study = workspace.studies.find(name)
        print_results(results, workspace.results(study), study.reading_options)


def _print_next_steps(reports: list[Path], plan: "Plan", workspace: Workspace) -> None:
    from harness.tracking.store import server_uri

    out.print()
    for report in reports:
        out.print(f"Report: {report}")
    uri = server_uri(plan.config.tracking.uri)
    if uri and uri.startswith("http"):
        out.print(f"MLflow: {redact(uri)}")
    elif uri:
        out.print(f"MLflow: mlflow ui --backend-store-uri {shlex.quote(redact(uri))}")
    else:
        elsewhere = (
            ["--workspace", str(workspace.root)] if workspace.root != workspace_path(None) else []
        )
        out.print(f"MLflow: {shlex.join(['python', '-m', 'harness', 'ui', *elsewhere])}")
