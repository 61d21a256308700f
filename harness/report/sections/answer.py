"""The answer, before anything else."""

from harness.analysis.comparison import Comparison
from harness.analysis.labels import counted, p_text
from harness.analysis.paired import Outcome, holm
from harness.analysis.verdict import verdict
from harness.report.blocks import Block, Section, Table, Text, Value, number
from harness.results.record import Result, Study

_WORDS = {"better": "SVM better", "worse": "tree better", "tie": "tie", "undecided": "undecided"}


def answer_section(study: Study, results: list[Result], groups: list[Comparison]) -> Section:
    blocks: list[Block] = [Text(" ".join(verdict(results)), "verdict")]
    gaps = []
    if missing := len(set(study.cell_ids) - {result.cell.id for result in results}):
        gaps.append(f"{counted(missing, 'Cell')} with no Result yet")
    if unscored := sum(result.status != "ok" for result in results):
        gaps.append(f"{counted(unscored, 'Cell')} without a score (see Warnings)")
    if gaps:
        blocks.append(Text(f"This leaves out {' and '.join(gaps)}.", "note"))
    if len(groups) > 1 and any(group.svm for group in groups):
        blocks.append(_by_dataset(groups))
    return Section("The answer", blocks)


def badge(outcome: Outcome | None, text: str = "") -> Value:
    return Value(text or outcome, f"badge {outcome}") if outcome else Value("")


def _by_dataset(groups: list[Comparison]) -> Table:
    adjusted = iter(holm([group.headline.p for group in groups if group.headline]))
    rows: list[list[str | Value]] = []
    for group in groups:
        svm, gap = group.svm, group.headline
        rows.append(
            [
                group.title,
                badge(gap.outcome(), _WORDS[gap.outcome()]) if gap else "",
                group.label(svm.favourite[0]) if svm else "",
                svm.score.text() if svm else "",
                number(group.tree.score.mean if group.tree else None),
                gap.text("+") if gap else "",
                p_text(gap.p) if gap else "",
                p_text(next(adjusted)) if gap else "",
            ]
        )
    headings = ["dataset", "verdict", "most selected", "selected SVM [95%]", "tree"]
    headings += ["SVM minus tree [95%]", "p", "Holm p"]
    caption = (
        "Each verdict is about its own dataset. To single out some of these datasets, go by "
        "Holm's p, which allows for having looked at them all."
    )
    return Table(headings, rows, caption, 3).without_empty_columns()
