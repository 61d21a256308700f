"""Folds in time, what the models rely on, and whether more rows would help."""

from harness.analysis.comparison import Comparison, Selection
from harness.analysis.findings.features import (
    Kept,
    KernelWeights,
    importances,
    stand_in_metric,
    twins,
    weights,
)
from harness.analysis.findings.learning import curve_sentence, learning_curve
from harness.analysis.statistics.scorecard import Scorecard
from harness.phrases import listed
from harness.report.blocks import Block, Group, Heading, Picture, TableBlock, Text, Value
from harness.report.figures.inspections import importance_bars, learning_curves, over_time
from harness.results.files import file_name

_MOST_DRAWN = 15  # columns
_MOST_WEIGHTS = 10  # for each class, or for each side of two classes
_MOST_KEPT = 200
_MOST_TWINS = 4


def inspection_blocks(group: Comparison, with_figures: bool) -> list[Block]:
    learners = group.contenders
    blocks = _time(group, learners) if with_figures else []
    if (
        features := _importance(group, learners, with_figures)
        + _weights(group, learners)
        + _kept(learners)
        + _kernel_weights(group)
    ):
        blocks += [Heading("What the models rely on"), *features]
    return blocks + _curves(group, learners, with_figures)


def _time(group: Comparison, learners: dict[str, Selection]) -> list[Block]:
    if not (learners and group.cell.dataset.time):
        return []
    trivial = Scorecard.trivial(group.scored[0]).per_fold(group.metric).tolist()
    caption = "Each model is trained on the past and tested on the rows that follow."
    if group.card(group.scored[0]).is_pooled(group.metric):
        caption += " Some folds lack a class, so all have the one pooled score."
    drawing = over_time(group, learners, trivial)
    return [Heading("Over time"), Picture(f"{file_name(group.title)}-time", drawing, caption)]


def _importance(
    group: Comparison, learners: dict[str, Selection], with_figures: bool
) -> list[Block]:
    found = {
        k: own for k, v in learners.items() if (own := importances(v.folds, v.card, group.metric))
    }
    if not found:
        return []
    first = next(iter(found))
    stand_in = stand_in_metric(learners[first].folds)
    found = {k: own for k, own in found.items() if stand_in_metric(learners[k].folds) == stand_in}
    metric = stand_in or group.metric
    names = sorted(found[first], key=lambda x: -max(own[x].mean for own in found.values()))
    caption = f"Permutation importance in {metric.title} on the test rows, with 95% intervals."
    if len(names) > _MOST_DRAWN:
        caption += f" `results --level feature` has all {len(names):,} columns."
    if len(names) > _MOST_DRAWN:
        names = [x for x in names if any(own[x].mean for own in found.values())] or names
    names = names[:_MOST_DRAWN]
    rows: list[list[str | Value]] = [
        [x, *(own[x].text("+") for own in found.values())] for x in names
    ]
    blocks: list[Block] = [TableBlock(["column", *found], rows, caption)]
    if with_figures:
        drawing = importance_bars(metric, found, names)
        picture = Picture(f"{file_name(group.title)}-importance", drawing, caption)
        blocks = [picture, Group(blocks, "The numbers")]
    if pairs := [f"'{a}' with '{b}'" for a, b in twins(learners[first].folds, names).items()]:
        text = (
            f"Some of these are strongly correlated, such as {listed(pairs[:_MOST_TWINS])}. Such "
            "columns share or hide each other's importance, so their order is unreliable."
        )
        blocks.append(Text(text))
    return blocks


def _weights(group: Comparison, learners: dict[str, Selection]) -> list[Block]:
    blocks: list[Block] = []
    for learner, selection in learners.items():
        rows: list[list[str | Value]] = []
        for label, own in weights(selection.folds).items():
            names = list(own)[:_MOST_WEIGHTS]
            if len(group.cell.dataset.classes) < 3:  # the most negative matter as much
                names = list(dict.fromkeys([*names, *list(own)[-_MOST_WEIGHTS:]]))
            rows += [[label * (x == names[0]), x, own[x].text("+")] for x in names]
        caption = (
            "The largest weights on the preprocessed features, with their range over the folds."
        )
        table = TableBlock(["for", "feature", "weight [range]"], rows, caption, n_text=2)
        what = "top words and weights" if group.cell.dataset.has_text else "weights"
        blocks += [Group([table], f"{learner}: {what}")] if rows else []
    return blocks


def _kept(learners: dict[str, Selection]) -> list[Block]:
    if not (kept := next(filter(None, (Kept.of(each.folds) for each in learners.values())), None)):
        return []
    rows: list[list[str | Value]] = [
        [name, " ".join(str(k) for k, own in enumerate(kept.lists) if name in own), f"{share:.0%}"]
        for name, share in list(kept.shares.items())[:_MOST_KEPT]
    ]
    table = TableBlock(["column", "in the folds", "share"], rows, "Folds count from 0.", n_text=2)
    return [Text(kept.sentence()), Group([table], "The columns that were kept")]


def _kernel_weights(group: Comparison) -> list[Block]:
    if not (group.svm and (found := KernelWeights.of(group.svm.folds))):
        return []
    n_folds = len(found.by_fold)
    rows: list[list[str | Value]] = [
        [name, share.text(), f"{found.n_folds_above_even(name)} of {n_folds}"]
        for name, share in list(found.shares.items())[:_MOST_DRAWN]
    ]
    caption = (
        "Each column's share of the learnt kernel's distances, with its range over the outer "
        "folds. A share describes the model, and is no test: `importance=true` measures what a "
        "column is worth on test rows. `results --level feature` has all columns."
    )
    header = ["column", "share [range]", "folds above an even share"]
    return [Text(found.sentence()), TableBlock(header, rows, caption)]


def _curves(group: Comparison, learners: dict[str, Selection], with_figures: bool) -> list[Block]:
    metric, reading_options = group.metric, group.reading_options
    curves = {
        k: c
        for k, v in learners.items()
        if (c := learning_curve(v.folds, v.card, metric, reading_options))
    }
    if not curves:
        return []
    sentences = [
        curve_sentence(own, metric, reading_options, f"the {name}") for name, own in curves.items()
    ]
    blocks: list[Block] = [Heading("Would more rows help?"), Text(" ".join(sentences))]
    if with_figures:
        caption = "The whole tuning at each size, on the same test rows, with 95% intervals."
        drawing = learning_curves(group, curves)
        blocks.append(Picture(f"{file_name(group.title)}-learning", drawing, caption))
    return blocks
