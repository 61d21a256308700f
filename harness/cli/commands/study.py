"""The `study` command: list, remove, rename and compare."""

import argparse
import json
from collections.abc import Callable

from harness.cli.arguments import Parser, add_workspace, open_workspace
from harness.console import err, note, out, print_table
from harness.errors import InputError, unknown
from harness.phrases import counted, p_text, shown
from harness.results.record import StudyRecord
from harness.results.workspace import Workspace

_LONGEST_NAME = 200
_SHORTEST_HASH = 6


def main(arguments: list[str]) -> int:
    actions: dict[str, tuple[Callable[[Parser, list[str]], int], str]] = {
        "list": (_list, "show the studies of the workspace"),
        "remove": (_remove, "take Cells out of a study, or remove all of it; no Result is deleted"),
        "rename": (_rename, "give a study another name"),
        "compare": (_compare, "pair the like Cells of two studies, and show what differs"),
    }
    if not arguments or arguments[0] not in actions:
        parser = Parser("study")
        choices = "; ".join(f"{name}: {text}" for name, (_, text) in actions.items())
        parser.add_argument("action", choices=list(actions), help=choices)
        parser.parse_args(arguments[:1])  # shows the help, or raises
    action, description = actions[arguments[0]]
    parser = Parser(f"study {arguments[0]}")
    parser.description = description
    add_workspace(parser)
    return action(parser, arguments[1:])


def _list(parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("--format", choices=["table", "json"], default="table")
    options = parser.parse_args(arguments)
    workspace = open_workspace(options.workspace)
    rows = [
        {
            "name": study.name,
            "n_cells": len(study.cell_ids),
            "n_results": sum(bool(workspace.result_stamp(each)) for each in study.cell_ids),
            "last_run": study.name == workspace.studies.last_name(),
        }
        for study in workspace.studies.with_cells()
    ]
    if options.format == "json":
        print(json.dumps(rows, indent=2))
    elif rows:
        lines = (
            [f"{name}{' (last run)' if is_last else ''}", f"{n_cells:,}", f"{n_results:,}"]
            for name, n_cells, n_results, is_last in map(dict.values, rows)
        )
        print_table(["study", "Cells", "ended"], lines)
    else:
        note(f"There is no study in {workspace.root}.")
    return 0


def _remove(parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("ids", nargs="*", default=[], metavar="CELL_ID", help="see `results`")
    parser.add_argument(
        "--dataset", action="append", default=[], metavar="NAME", help="or its data's hash"
    )
    parser.add_argument("--unfinished", action="store_true", help="the Cells without a Result")
    options = parser.parse_intermixed_args(arguments)
    workspace = open_workspace(options.workspace)
    study = workspace.studies.find(options.name)
    cell_ids = _chosen_cells(study, workspace, options)
    left = workspace.studies.remove_cells(study.name, cell_ids).cell_ids
    what = f"{counted(len(cell_ids), 'Cell')} from" if left else "the study"
    out.print(f"Removed {what} '{study.name}'. Run a sweep again to put its Cells back.")
    _follow(workspace, [study.name])
    return 0


def _chosen_cells(
    study: StudyRecord, workspace: Workspace, options: argparse.Namespace
) -> list[str]:
    if not (options.ids or options.dataset or options.unfinished):
        return study.cell_ids
    chosen = []
    for given in options.ids:
        found = [each for each in study.cell_ids if _begins(each, given)]
        if len(found) != 1:
            raise InputError(
                f"'{given}' is not the id of one Cell of '{study.name}', so nothing was removed. "
                "`python -m harness results` lists them."
            )
        chosen += found
    cells = [result.cell for result in workspace.results(study)] if options.dataset else []
    for given in options.dataset:
        found = [c.id for c in cells if c.dataset.name == given or _begins(c.dataset.hash, given)]
        if not found:
            raise unknown("dataset", given, {cell.dataset.name for cell in cells})
        chosen += found
    if options.unfinished:
        chosen += [each for each in study.cell_ids if not workspace.result_stamp(each)]
    return list(dict.fromkeys(chosen))


def _begins(digest: str, given: str) -> bool:
    return len(given) >= _SHORTEST_HASH and digest.startswith(given)


def _rename(parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("old", metavar="OLD")
    parser.add_argument("new", metavar="NEW")
    options = parser.parse_intermixed_args(arguments)
    workspace = open_workspace(options.workspace)
    if not 0 < len(options.new) <= _LONGEST_NAME:
        raise InputError(f"A study's name has 1 to {_LONGEST_NAME} characters.")
    workspace.studies.rename(workspace.studies.find(options.old).name, options.new)
    out.print(f"Renamed '{options.old}' to '{options.new}'.")
    _follow(workspace, [options.old, options.new])
    return 0


def _follow(workspace: Workspace, names: list[str]) -> None:
    """Brings the reports and MLflow up to date. Two names are a Study's old and new one."""
    with err.status("Writing the report and MLflow's runs"):
        from harness.running.publisher import Publisher
        from harness.running.runner import conclude
        from harness.tracking.store import study_uri

        publisher = Publisher(workspace, study_uri(workspace, names[0], None), [])
        if len(names) > 1:
            publisher.rename(*names)
        for name in names:
            conclude(name, workspace, publisher)
        publisher.finish()


def _compare(parser: Parser, arguments: list[str]) -> int:
    from harness.analysis.comparison import comparisons
    from harness.analysis.statistics.estimates import Interval
    from harness.analysis.two_studies import compared_rows
    from harness.report.blocks import number

    parser.add_argument("a", metavar="A")
    parser.add_argument("b", metavar="B")
    parser.add_argument("--format", choices=["table", "json"], default="table")
    options = parser.parse_intermixed_args(arguments)
    workspace = open_workspace(options.workspace)
    studies = [workspace.studies.find(name) for name in (options.a, options.b)]
    rows = compared_rows(*(comparisons(workspace.results(s), s.reading_options) for s in studies))
    if options.format == "json":
        print(json.dumps(rows, indent=2))
        return 0
    lines = []
    for row in rows:
        changes = [f"{key}: {shown(a)} → {shown(b)}" for key, (a, b) in row["changed"].items()]
        gap = Interval(row["difference"], row["difference_low"], row["difference_high"])
        if row["same_folds"] is None:
            changes = [f"only in {options.a if row['label_a'] else options.b}"]
        is_tested = row["verdict"] and row["cell_id_a"] != row["cell_id_b"]
        p = "" if row["p"] is None else p_text(row["p"])
        lines.append(
            [
                f"{row['dataset']}: {row['label_a'] or row['label_b']}",
                ", ".join(changes) or "nothing",
                row["metric"],
                number(row["score_a"]),
                number(row["score_b"]),
                *([gap.text("+"), p, row["verdict"]] if is_tested else [""] * 3),
            ]
        )
    headings = ["Cell", "what differs", "metric", options.a, options.b, "difference [95%]", "p"]
    print_table([*headings, f"{options.b} is"], lines, n_text=3)
    if any(row["same_folds"] is False for row in rows):
        note("Cells on other rows or folds cannot be paired row by row, and have wider intervals.")
    return 0
