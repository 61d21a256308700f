"""The selected SVM against each baseline on each dataset, with intervals and p."""

from harness.analysis.comparison import Comparison, current
from harness.analysis.statistics.estimates import Outcome
from harness.analysis.statistics.holm import holm
from harness.phrases import listed, p_text
from harness.report.blocks import TableBlock, Value, number


def badge(outcome: Outcome | None, text: str = "") -> Value:
    return Value(text or outcome, f"badge {outcome}") if outcome else Value("")


def scores_text(groups: list[Comparison]) -> str:
    """For a caption: each dataset's metric, and the positive class where it depends on that."""
    titles: dict[str, list[str]] = {}
    for group in groups:
        titles.setdefault(group.metric.title, []).append(group.title)
    usual, *others = sorted(titles, key=lambda metric: -len(titles[metric]))
    exceptions = "".join(f", or {metric} for {listed(titles[metric])}" for metric in others)
    named = [f"'{g.positive}' in {g.title}" for g in groups if g.metric.two_class]
    positives = f" The positive class is {listed(named)}." if named else ""
    return f"Mean {usual} over the outer folds{exceptions}.{positives}"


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
    caption = scores_text(groups)
    if len(groups) > 1:
        caption += (
            " Each verdict is about its own dataset. To single out some of these datasets, go by "
            "Holm's p, which allows for having looked at them all."
        )
    return TableBlock(headings, rows, caption, n_text=3).without_empty_columns()
