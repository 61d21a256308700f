"""The answer, before anything else."""

from harness.analysis.comparison import Comparison
from harness.analysis.labels import METRIC_NAMES, counted, listed, p_text
from harness.analysis.paired import Outcome, holm
from harness.analysis.recommendation import recommendation
from harness.analysis.verdict import verdict
from harness.report.blocks import Block, Heading, Section, TableBlock, Text, Value, number
from harness.results.record import Result, StudyRecord

_WORDS = {"better": "SVM better", "worse": "tree better", "tie": "tie", "undecided": "undecided"}


def answer_section(study: StudyRecord, results: list[Result], groups: list[Comparison]) -> Section:
    blocks: list[Block] = [Text(" ".join(verdict(results)), "verdict")]
    gaps = []
    if missing := len(set(study.cell_ids) - {result.cell.id for result in results}):
        gaps.append(f"{counted(missing, 'Cell')} with no Result yet")
    if unscored := sum(result.status != "ok" for result in results):
        gaps.append(f"{counted(unscored, 'Cell')} without a score (see Warnings)")
    if gaps:
        blocks.append(Text(f"This leaves out {' and '.join(gaps)}.", "note"))
    if len(groups) > 1 and any(group.svm for group in groups):
        blocks += [_by_dataset(groups), *_recommendations(groups)]
    return Section("The answer", blocks)


def badge(outcome: Outcome | None, text: str = "") -> Value:
    return Value(text or outcome, f"badge {outcome}") if outcome else Value("")


def _by_dataset(groups: list[Comparison]) -> TableBlock:
    adjusted = iter(holm([group.headline.p for group in groups if group.headline]))
    rows: list[list[str | Value]] = []
    for group in groups:
        svm, gap = group.svm, group.headline
        rows.append(
            [
                group.title,
                badge(gap.outcome(), _WORDS[gap.outcome()]) if gap else "",
                svm.score.text() if svm else "",
                number(group.tree.score.mean if group.tree else None),
                gap.text("+") if gap else "",
                p_text(gap.p) if gap else "",
                p_text(next(adjusted)) if gap else "",
            ]
        )
    headings = ["dataset", "verdict", "selected SVM [95%]", "tree"]
    headings += ["SVM minus tree [95%]", "p", "Holm p"]
    metrics = listed((METRIC_NAMES[group.metric] for group in groups), "or")
    caption = (
        f"Mean {metrics} over the outer folds. Each verdict is about its own dataset. To single "
        "out some of these datasets, go by Holm's p, which allows for having looked at them all."
    )
    return TableBlock(headings, rows, caption, 2).without_empty_columns()


def _recommendations(groups: list[Comparison]) -> list[Block]:
    rows: list[list[str | Value]] = [
        [group.title, Value(best.keys, "code"), f"{best.n_chosen} of {best.n_folds}"]
        for group in groups
        if (best := recommendation(group))
    ]
    caption = (
        "The candidate with the best mean inner score. Where few outer folds chose exactly this "
        "one, the data do not single it out."
    )
    table = TableBlock(["dataset", "keys", "chosen in folds"], rows, caption, n_text=2)
    return [Heading("Which SVM to use"), table] if rows else []
