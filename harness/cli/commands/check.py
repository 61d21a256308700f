"""The `check` command: the gate."""

import argparse
import os
from contextlib import closing
from pathlib import Path

from harness.analysis.gate.reference import Reference, measure, read_reference, write_reference
from harness.analysis.gate.verdicts import Judgement, judge
from harness.cli.arguments import config_parser
from harness.cli.composition.overrides import key_of
from harness.cli.planning import plan_command
from harness.console import complain, note, out, print_table
from harness.errors import InputError
from harness.locations import EXPERIMENTS
from harness.report import gate
from harness.results.files import write_atomically
from harness.results.method import METHOD
from harness.running.pools.opening import open_pool
from harness.running.progress import progress_bar
from harness.running.recomputation import recompute

_NOT_OF_THE_STUDY = ("compute", "tolerance", "workspace", "tracking")


def main(arguments: list[str]) -> int:
    parser = config_parser("check", always_sweeps=True)
    parser.add_argument("--reference", type=Path, metavar="FILE", help="your study's numbers")
    parser.add_argument("--update", action="store_true", help="write the reference anew")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="also write Markdown")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    options = parser.parse_intermixed_args(arguments)
    is_named = any(not key_of(each).startswith(_NOT_OF_THE_STUDY) for each in options.overrides)
    path = _choose_study(options)
    old = _old_reference(path) if options.update else read_reference(path)
    plan = plan_command(options)
    if not is_named and old.cells and not old.shares_a_cell([cell.info for cell in plan.cells]):
        raise InputError(f"{path} holds another study than experiment=ci. Add the keys of yours.")
    with closing(open_pool(plan.config.compute, note)) as pool, progress_bar() as observer:
        new = measure(*recompute(plan.cells, pool, observer))

    judgement = judge(old, new, plan.config.tolerance)
    if (rows := gate.moved_rows(judgement)) and old.cells:
        print_table(gate.HEADINGS, rows, n_text=len(gate.HEADINGS))
    _export(judgement, options)
    if options.update:
        return _update(path, new)
    out.print("\n".join(gate.summary_lines(judgement)))
    if not judgement.passes and old.method == new.method:
        out.print("If every move is meant, run this again with --update and commit the reference.")
    return int(not judgement.passes)


def _choose_study(options: argparse.Namespace) -> Path:
    """Makes `experiment=ci` the default, and returns the reference's path."""
    own = [each for each in options.overrides if not key_of(each).startswith(_NOT_OF_THE_STUDY)]
    if not own:
        options.overrides.append("experiment=ci")
    elif own != ["experiment=ci"] and not options.reference:
        raise InputError("Name the file with this study's numbers: add --reference FILE.")
    return Path(options.reference or EXPERIMENTS / "reference" / "ci.json").expanduser()


def _old_reference(path: Path) -> Reference:
    """What an update replaces, so that it can show what moved."""
    if path.exists() and path.stat().st_size:
        return read_reference(path)  # so a file that is no reference is never replaced
    return Reference(method=METHOD, versions={}, cells={}, relative_time={})


def _update(path: Path, new: Reference) -> int:
    if any(numbers.status == "failed" for numbers in new.cells.values()):
        complain(f"A failed Cell is no reference, so {path} was not written.")
        return 1
    write_reference(path, new)
    out.print(f"Wrote the numbers of {len(new.cells)} Cells to {path}.")
    return 0


def _export(judgement: Judgement, options: argparse.Namespace) -> None:
    if options.markdown:
        write_atomically(options.markdown, gate.markdown(judgement).encode())
    if options.junit:
        write_atomically(options.junit, gate.junit(judgement))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(gate.markdown(judgement))
