"""Cells and Results from a command line, for the scripts in this folder."""

import shlex
from contextlib import closing

from joblib import cpu_count

from harness.cli.composition.sweep import compose_sweep
from harness.evaluation.cell import Cell
from harness.planning.plan import plan
from harness.results.record import Result
from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.pool import ThreadPool


def cell(line: str) -> Cell:
    sweep = compose_sweep(shlex.split(f"baselines=[] {line}"), False, [])
    (only,) = plan(sweep.jobs).cells
    return only


def compute(one: Cell) -> Result:
    with closing(ThreadPool(cpu_count())) as pool:
        (result,) = execute([one], pool, Observer())
    return result


def markdown_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"
