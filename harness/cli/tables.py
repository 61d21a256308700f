"""What a finished run prints: a table per dataset."""

from harness.analysis.comparison import comparisons
from harness.analysis.leaderboard import headings, leaderboard
from harness.cli.console import out, print_table
from harness.results.record import Result


def print_results(results: list[Result]) -> None:
    for comparison in comparisons(results):
        dataset, entries = comparison.cell.dataset, leaderboard(comparison)
        shape = f"{dataset.n_rows} rows, {dataset.n_features} features"
        out.print(f"\n{dataset.name}: {shape}, {len(dataset.classes)} classes", style="bold")
        print_table(headings(comparison), (entry.texts() for entry in entries))
        for entry in entries:
            for remark in _remarks(entry.result):
                out.print(f"{entry.label}: {remark}", style="dim")


def _remarks(result: Result) -> list[str]:
    if result.status != "ok":
        return [f"{result.status}. {result.reason}"]
    remarks = []
    for status in ("infeasible", "failed", "unconverged"):
        worst = max(result.folds, key=lambda fold: fold.inner.statuses.count(status))
        if count := worst.inner.statuses.count(status):
            why = "" if status == "unconverged" else f" and skipped ({worst.inner.reasons[0]})"
            remarks.append(f"{count} of {len(result.cell.candidates)} candidates {status}{why}")
    if stopped := sum(not fold.converged for fold in result.folds):
        remarks.append(f"{stopped} of the tested models stopped at the iteration cap")
    return remarks
