"""What the kernel, the formulation and the multiclass strategy each do."""

from harness.analysis.comparison import Comparison, current
from harness.analysis.findings.axes import Effect, effects
from harness.phrases import counted, which_datasets
from harness.report.blocks import (
    Block,
    Heading,
    Picture,
    Section,
    TableBlock,
    Value,
    number,
    seconds_text,
)
from harness.report.figures.across import axis_effect
from harness.scoring.metric import TIE
from harness.wording.across import relative_scores

_TITLES = {"kernel": "Kernel", "learner": "Formulation", "multiclass": "Multiclass strategy"}


def axes_section(groups: list[Comparison]) -> Section:
    blocks: list[Block] = []
    for effect in effects(groups):
        metric = effect.metric
        levels = sorted(
            effect.levels, key=lambda x: (metric.loss(effect.overall(x)[metric.name]), x)
        )
        title = "C against ν" if {*levels} == {"c_svm", "nu_svm"} else _TITLES[effect.axis]
        names = [group.cell.dataset.name for group in effect.groups]
        on = which_datasets(names, len(current(groups)))
        blocks += [Heading(title), _table(effect, levels, on)]
        if len(effect.means) > 1:
            caption = f"A dot is one of {on}, and the stroke is their mean."
            name = f"axis-{effect.axis}-{metric.name}"
            blocks.append(Picture(name, axis_effect(effect, levels), caption))
    return Section("What each axis does", blocks)


def _table(effect: Effect, levels: list[str], datasets: str) -> TableBlock:
    rows: list[list[str | Value]] = []
    for level in levels:
        means = effect.overall(level)
        rows.append(
            [
                level,
                number(means[effect.metric.name]),
                f"{_times_best(effect, level)} of {len(effect.means)}"
                if len(effect.means) > 1
                else "",
                number(means.get("support_fraction"), ".0%"),
                number(means.get("n_models") if effect.axis == "multiclass" else None, ".1f"),
                *(seconds_text(means[f"{step}_seconds"]) for step in ("search", "fit", "predict")),
            ]
        )
    notes = [
        f"Means over {counted(effect.n_sets, 'set')} of Cells that differ in this alone, on "
        f"{datasets}. They describe, and test nothing.",
        *relative_scores(effect.metric, effect.groups),
    ]
    if effect.axis == "multiclass":
        notes.append("Two-class datasets do not count.")
    if effect.n_incomplete:
        notes.append(f"Left out for lack of a partner: {counted(effect.n_incomplete, 'set')}.")
    if effect.left_out:
        notes.append(f"Too few sets have {', '.join(effect.left_out)}.")
    headings = [effect.axis, effect.metric.title, "best on", "rows that are SVs", "models"]
    headings += ["search s", "fit s", "predict s"]
    return TableBlock(headings, rows, " ".join(notes)).without_empty_columns()


def _times_best(effect: Effect, level: str) -> int:
    """Datasets on which no other level is better."""
    losses = [
        {name: effect.metric.loss(means[effect.metric.name]) for name, means in by_level.items()}
        for by_level in effect.means
    ]
    return sum(each[level] <= min(each.values()) + TIE for each in losses)
