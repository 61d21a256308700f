"""From parsed arguments to a Plan, with its notes shown."""

import argparse

from harness.cli.console import err, note
from harness.cli.sweep import compose_sweep
from harness.running.plan import Plan, learner_keys, plan


def plan_command(options: argparse.Namespace) -> Plan:
    with err.status("Planning"):
        sweep = compose_sweep(options.overrides, options.multirun, options.config_dir)
    planned = plan(sweep.jobs, sweep.catalog)
    for text in planned.notes:
        note(text)
    for key in sweep.typed_keys:
        is_ours = key in learner_keys() - planned.used_keys and key != "reduce"
        if is_ours or key.startswith("hydra."):
            note(f"{key} has no effect: no Cell here uses it.")
    return planned
