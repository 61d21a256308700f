"""The selected SVM against each baseline on each dataset, with intervals and p."""

from collections.abc import Iterable

from harness.analysis.comparison import Comparison, current
from harness.analysis.statistics.estimates import Outcome
from harness.analysis.statistics.holm import holm
from harness.phrases import listed, p_text
from harness.report.blocks import TableBlock, Value, number


def badge(outcome: Outcome | None, text: str = "") -> Value:
    return Value(text or outcome, f"badge {outcome}") if outcome else Value("")


def positives_text(groups: Iterable[Comparison]) -> str:
    """For a caption. Empty unless some score depends on the positive class."""
    named = [f"'{g.positive}' in {g.title}" for g in groups if g.metric.two_class]
    return f" The positive class is {listed(named)}." if named else ""


def comparison_table(groups: list[Comparison]) -> TableBlock:
    groups = current(groups)
    names = list(dict.fromkeys(name for group in groups for name in group.gaps))
    adjusted = {
        name: iter(holm([group.gaps[name].p for group in groups if name in group.gaps]))
        for name in names
    }
    rows: list[list[str | Value]] = []
    for group in groups:
        score = group.svm.score.text() if group.svm else ""
        if not group.gaps:
            alone = number(
                group.opponent.score.mean if group.opponent else None, group.metric.pattern
            )
            rows.append([group.title, "", "", score, alone, "", "", ""])
        for name, gap in group.gaps.items():
            words = {"better": "SVM better", "worse": f"{name} better"}
            rows.append(
                [
                    group.title,
                    name if len(names) > 1 else "",
                    badge(gap.outcome(), words.get(gap.outcome(), "")),
                    score,
                    group.metric.text(group.baselines[name].score.mean),
                    gap.text("+"),
                    p_text(gap.p),
                    p_text(next(adjusted[name])) if len(groups) > 1 else "",
                ]
            )
    other = names[0] if len(names) == 1 else "baseline"
    headings = ["dataset", "baseline", "verdict", "selected SVM [95%]", other]
    headings += [f"SVM minus {other} [95%]", "p", "Holm p"]
    caption = f"Mean {listed((group.metric.title for group in groups), 'or')} over the outer folds."
    caption += positives_text(groups)
    if len(groups) > 1:
        caption += (
            " Each verdict is about its own dataset. To single out some of these datasets, go by "
            "Holm's p, which allows for having looked at them all."
        )
    return TableBlock(headings, rows, caption, n_text=3).without_empty_columns()
