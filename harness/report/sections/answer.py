"""The answer, before anything else."""

from harness.analysis.comparison import Comparison, current
from harness.analysis.findings.recommendation import recommendation
from harness.phrases import counted, listed
from harness.report.blocks import Block, Heading, Section, TableBlock, Text, Value
from harness.report.comparison_table import comparison_table
from harness.results.method import METHOD
from harness.results.record import StudyRecord
from harness.wording.answer import Answer
from harness.wording.verdict import answers


def answer_section(study: StudyRecord, groups: list[Comparison]) -> Section:
    blocks: list[Block] = [block for answer in answers(groups) for block in answer_blocks(answer)]
    ended, latest = (
        {result.cell.id for group in groups for result in group.results},
        current(groups),
    )
    gaps = []
    if missing := len(set(study.cell_ids) - ended):
        gaps.append(f"{counted(missing, 'Cell')} with no Result yet")
    if unscored := sum(len(group.results) - len(group.scored) for group in latest):
        gaps.append(f"{counted(unscored, 'Cell')} without a score (see Warnings)")
    if earlier := sum(len(group.results) for group in groups if group.is_superseded):
        gaps.append(f"{counted(earlier, 'Cell')} that a later command superseded")
    if gaps:
        blocks.append(Text(f"This leaves out {' and '.join(gaps)}.", "note"))
    blocks += _older_methods(latest)
    if len(latest) > 1 and any(group.svm for group in latest):
        blocks += [comparison_table(groups), *_recommendations(latest)]
    elif any(len(group.gaps) > 1 for group in latest):
        blocks.append(comparison_table(groups))
    return Section("The answer", blocks)


def answer_blocks(answer: Answer) -> list[Block]:
    details = [Text(" ".join(part)) for part in (answer.findings, answer.reasons) if part]
    return [Text("\n".join(answer.verdict), "verdict"), *details]


def _older_methods(latest: list[Comparison]) -> list[Block]:
    older = [group for group in latest if group.cell.method < METHOD]
    if not older:
        return []
    names = listed(group.cell.dataset.name for group in older)
    methods = listed(str(group.cell.method) for group in older)
    text = (
        f"The Results on {names} are of method {methods}, and this version computes method "
        f"{METHOD}. Methods are never pooled. Run their commands again to renew them."
    )
    return [Text(text, "note")]


def _recommendations(groups: list[Comparison]) -> list[Block]:
    rows: list[list[str | Value]] = [
        [group.title, Value(best.keys, "code"), best.plateau()]
        for group in groups
        if (best := recommendation(group))
    ]
    caption = (
        "Candidates within one standard error of the best mean inner score do as well as it. This "
        "one lies in their middle."
    )
    table = TableBlock(["dataset", "keys", "plateau"], rows, caption, n_text=3)
    return [Heading("Which SVM to use"), table] if rows else []
