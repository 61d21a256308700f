"""What a finished run prints: a table and a verdict per dataset, and one across datasets."""

from harness.analysis.comparison import Comparison, comparisons
from harness.analysis.findings.across import panels
from harness.analysis.findings.leaderboard import Entry, leaderboard
from harness.console import note, out, print_table
from harness.phrases import counted, listed
from harness.results.record import ReadingOptions, Result
from harness.wording.across import panel_answer
from harness.wording.answer import Answer
from harness.wording.cautions import INDEFINITE, cautions
from harness.wording.data_facts import best_possible_name, shape_facts
from harness.wording.verdict import dataset_answer


def print_results(
    results: list[Result], study: list[Result], reading_options: ReadingOptions
) -> None:
    """Shows those of `results` that are in `study`. Verdicts draw on all of it, like the report."""
    ours, groups = {result.cell.id for result in results}, comparisons(study, reading_options)
    touched = [group for group in groups if any(r.cell.id in ours for r in group.results)]
    for group in touched:
        _print_comparison(group, ours)
    for panel in panels(groups) if len(touched) > 1 else []:
        if answer := panel_answer(panel):
            out.print("\nAcross datasets", style="bold")
            _print_answer(answer)
    names = {group.cell.dataset.name for group in touched}
    others = [g for g in groups if g not in touched and g.cell.dataset.name in names]
    if superseded := [group.title for group in others if group.is_superseded]:
        note(
            f"The answer leaves out the earlier Results of {listed(map(repr, superseded))}. To "
            "keep variants of a file side by side, give each a dataset.name."
        )
    if earlier := [group.title for group in others if not group.is_superseded]:
        note(
            f"The study and its report also hold {listed(map(repr, earlier))}, with other rows, "
            "folds or metric. For a report without them, add study=NAME: nothing is computed twice."
        )


def _print_comparison(group: Comparison, ours: set[str]) -> None:
    dataset = group.cell.dataset
    facts = shape_facts(group.cell)
    if dataset.bayes_error is not None:
        facts.append(f"{best_possible_name(group.cell)} {dataset.bayes_error:.3f}")
    out.print(f"\n{group.title}: {', '.join(facts)}", style="bold")

    entries = [e for e in leaderboard(group) if not e.result or e.result.cell.id in ours]
    unscored = [r for r in group.results if not group.has_score(r) and r.cell.id in ours]
    print_table(
        [
            "learner",
            f"{group.metric.name} [95%]",
            "size",
            "s/fold",
            f"minus {group.against or 'tree'} [95%]",
        ],
        [*map(_row, entries), *([group.label(r), group.status(r), "", "", ""] for r in unscored)],
    )
    remarks = (
        ["* optimistic: the best of several by outer score"]
        if any(entry.optimistic for entry in entries)
        else []
    )
    if others := sum(result.cell.id not in ours for result in group.results):
        remarks.append(f"The verdict also counts {counted(others, 'earlier Cell')} of this study.")
    # Tiny classes and indefinite kernels have had their notes. Like cautions share a line.
    alike: dict[str, list[str]] = {}
    for caution in cautions(group):
        if (result := caution.result) and result.cell.id in ours and caution.kind != INDEFINITE:
            status = "" if result.status == "ok" else f"{result.status}. "
            advice = f"; try '{caution.override}'" if caution.override else ""
            alike.setdefault(status + caution.text + advice, []).append(group.label(result))
    for remark in (*remarks, *(f"{', '.join(labels)}: {text}" for text, labels in alike.items())):
        out.print(remark, style="dim")
    out.print()
    _print_answer(dataset_answer(group))


def _print_answer(answer: Answer) -> None:
    """The verdict comes last, where the eye falls once the command has ended."""
    out.print("\n\n".join("\n".join(part) for part in (answer.findings, answer.verdict) if part))


def _row(entry: Entry) -> list[str]:
    gap = entry.difference.text("+") if entry.difference else ""
    label = entry.label + (" *" if entry.optimistic else "")
    return [label, entry.score.text(), entry.size_text(), f"{entry.seconds:.2f}", gap]
