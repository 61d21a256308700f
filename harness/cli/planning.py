"""From parsed arguments to a Plan, with its notes shown."""

import argparse
from collections.abc import Callable

from harness.cli.console import err, note
from harness.cli.sweep import compose_sweep
from harness.evaluation.splits import Splits, draw_splits
from harness.running.plan import Plan, learner_keys, plan
from harness.solvers.compilation import is_compiled


def plan_command(options: argparse.Namespace, draw: Callable[..., Splits] = draw_splits) -> Plan:
    with err.status("Planning"):
        sweep = compose_sweep(options.overrides, options.multirun, options.config_dir)
    planned = plan(sweep.jobs, sweep.catalog, draw)
    for text in planned.notes:
        note(text)
    for key in sweep.typed_keys:
        is_ours = key in learner_keys() - planned.used_keys and key != "reduce"
        if is_ours or key.startswith("hydra."):
            note(f"{key} has no effect: no Cell here uses it.")
    solving = (
        cell.info.family == "svm"
        and (cell.info.search == "path" or cell.info.learner == "hard_svm")
        for cell in planned.cells
    )
    if any(solving) and not is_compiled() and not getattr(options, "dry_run", False):
        note("Compiling the solver. That takes about 15 seconds, and happens once.")
    return planned
