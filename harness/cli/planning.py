"""From parsed arguments to a Plan, with its notes shown."""

import argparse

from harness.cli.composition.sweep import Sweep, compose_sweep
from harness.console import note, working
from harness.evaluation.splits import draw_splits
from harness.planning.plan import Draw, Plan, plan
from harness.solvers.compilation import COMPILING, is_compiled


def plan_command(
    options: argparse.Namespace, draw: Draw = draw_splits, sweep: Sweep | None = None
) -> Plan:
    with working("Planning"):
        sweep = sweep or compose_sweep(options.overrides, options.multirun, options.config_dir)
        planned = plan(sweep.jobs, draw)
    for text in planned.notes:
        note(text)
    needs_solver = any(cell.tuner.needs_solver for cell in planned.cells)
    if needs_solver and not is_compiled() and not getattr(options, "dry_run", False):
        note(COMPILING)
    return planned
