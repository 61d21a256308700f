"""The `explain` command."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.cli.arguments import config_parser, open_workspace
from harness.cli.planning import plan_command
from harness.console import complain, err, note, out, print_table, working
from harness.errors import Infeasible, InputError
from harness.evaluation.cell import Cell
from harness.evaluation.splits import whole_split
from harness.explaining.boundary import explain_boundary
from harness.explaining.fitting import explain
from harness.explaining.tube import explain_tube
from harness.planning.tasks import given_threshold
from harness.report import boundary, tube
from harness.report.explanation import (
    gap_remark,
    headline,
    number_rows,
    weight_rows,
    write_explanation,
)
from harness.results.explanation import Boundary, Explanation, Tube
from harness.results.files import file_name
from harness.running.pools.opening import open_pool
from harness.tuning.selection import NoCandidate

_MOST_PRINTED = 6  # binary problems


def main(arguments: list[str]) -> int:
    parser = config_parser("explain")
    parser.add_argument("--format", choices=["table", "json"], default="table")
    options = parser.parse_intermixed_args(arguments)
    options.overrides.append("baselines=[tree]")
    plan = plan_command(options, whole_split)
    is_novelty = plan.config.task == "novelty"
    families = [cell.info.family for cell in plan.cells if cell.info.learner != "isolation_forest"]
    if families != (["svm"] if is_novelty else ["svm", "tree"]):
        raise InputError(
            "explain takes one SVM on one dataset: no sweep, and learner=c_svm, nu_svm or hard_svm."
        )
    svm, tree = plan.cells[0], plan.cells[-1]
    if not is_novelty and (threshold := given_threshold(plan.config)):
        raise InputError(
            f"explain shows an SVM's own boundary. Remove {next(iter(threshold.settings))}."
        )
    if not is_novelty and svm.spec.threshold:  # which the data chose, and not the user
        note("explain shows the SVM's own boundary, so here no threshold is tuned.")
        svm, tree = map(_without_threshold, (svm, tree))
    if svm.tuner.limits.region_rows:
        raise InputError("explain shows one SVM, and region_rows makes many. Add region_rows=all.")
    try:
        with closing(open_pool(plan.config.compute)) as pool, working("Tuning and fitting"):
            beside_tree = explain_tube if svm.dataset.is_regression else explain
            about = explain_boundary(svm, pool) if is_novelty else beside_tree(svm, tree, pool)
    except (Infeasible, NoCandidate) as error:
        status = "infeasible" if isinstance(error, Infeasible) else "failed"
        complain(f"{error}.")
        if options.format == "json":
            nothing = dict.fromkeys(("margin", "n_support", "duality_gap"))
            print(json.dumps({"status": status, "reason": str(error), **nothing}, indent=2))
        return int(status == "failed")

    folder = open_workspace(plan.config.workspace).root / "explanations"
    folder /= f"{file_name(about.dataset)}-{svm.info.id[:8]}"
    if isinstance(about, Boundary):
        _show_boundary(about, folder, options.format)
        return 0
    if isinstance(about, Tube):
        _show_tube(about, folder, options.format)
        return 0
    with err.status("Drawing"):
        page, table = write_explanation(about, folder)
    if options.format == "json":
        print(json.dumps(_as_json(about) | {"page": str(page), "rows": str(table)}, indent=2))
        return 0
    out.print(headline(about))
    for problem in about.problems[:_MOST_PRINTED]:
        out.print()
        print_table([problem.title, ""], [*number_rows(problem), *weight_rows(problem)])
    if (more := len(about.problems) - _MOST_PRINTED) > 0:
        out.print(f"\n... and {more} more binary problems; --format json has all.")
    if remark := gap_remark(about):
        out.print(f"\n{remark}")
    out.print(f"\nPage: {page}\nRows: {table}")
    return 0


def _show_tube(about: Tube, folder: Path, format: str) -> None:
    with err.status("Drawing"):
        page, table = tube.write_tube(about, folder)
    if format == "json":
        counts = {f"n_{role}": int(rows.sum()) for role, rows in about.roles.items()}
        facts = {"status": "ok", "dataset": about.dataset, "label": about.learner}
        numbers = {"epsilon": about.epsilon, "n_support": counts["n_edge"] + counts["n_outside"]}
        fit = {"params": about.params, "converged": about.converged}
        print(
            json.dumps(
                facts | fit | numbers | counts | {"page": str(page), "rows": str(table)}, indent=2
            )
        )
        return
    out.print(tube.headline(about) + "\n")
    print_table(["", ""], tube.number_rows(about))
    out.print(f"\nPage: {page}\nRows: {table}")


def _show_boundary(about: Boundary, folder: Path, format: str) -> None:
    with err.status("Drawing"):
        page, table = boundary.write_boundary(about, folder)
    if format == "json":
        facts = {"status": "ok", "dataset": about.dataset, "label": about.learner}
        fit = {"params": about.params, "converged": about.converged, **about.numbers}
        print(json.dumps(facts | fit | {"page": str(page), "rows": str(table)}, indent=2))
        return
    out.print(boundary.headline(about) + "\n")
    print_table(["", ""], boundary.number_rows(about))
    out.print(f"\nPage: {page}\nRows: {table}")


def _as_json(about: Explanation) -> dict[str, Any]:
    """The top level repeats a lone problem's numbers, or gives the extremes of several."""
    problems = [
        {"positive": each.positive, "negative": each.negative, **each.numbers}
        for each in about.problems
    ]
    margins = [each["margin"] for each in problems]
    return {
        "status": "ok",
        "dataset": about.dataset,
        "label": about.learner,
        "params": about.params,
        "converged": about.converged,
        **(problems[0] if len(problems) == 1 else {}),
        "margin": None if None in margins else min(margins),
        "n_support": about.n_support,
        "duality_gap": max(each["duality_gap"] for each in problems),
        "problems": problems,
    }


def _without_threshold(cell: Cell) -> Cell:
    return replace(cell, tuner=replace(cell.tuner, spec=replace(cell.spec, threshold=None)))
