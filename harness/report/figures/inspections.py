"""Figures of importances, learning curves and folds in time."""

from itertools import cycle

import numpy as np
from matplotlib.figure import Figure

from harness.analysis.comparison import Comparison, Selection
from harness.analysis.findings.learning import Size
from harness.analysis.statistics.estimates import Interval
from harness.report.figures.canvas import GREY, INK, PALETTE, WIDTH, drawn, shortened
from harness.scoring.metric import Metric


@drawn
def importance_bars(
    metric: Metric, found: dict[str, dict[str, Interval]], names: list[str]
) -> Figure:
    """`found` is by learner, and `names` are the columns to draw."""
    figure = Figure((WIDTH, 0.9 + 0.14 * len(names) * (len(found) + 0.6)))
    axes, step = figure.subplots(), 0.8 / len(found)
    axes.axvline(0, color=INK, linewidth=0.8)
    for k, (learner, own, colour) in enumerate(zip(found, found.values(), cycle(PALETTE))):
        places = np.arange(len(names)) + step * (k - (len(found) - 1) / 2)
        axes.hlines(places, [own[x].low for x in names], [own[x].high for x in names], colour)
        axes.scatter([own[x].mean for x in names], places, 22, colour, zorder=3, label=learner)
    axes.set_yticks(range(len(names)), shortened(names, 32))
    axes.set(xlabel=f"worsening of the {metric.title} when shuffled", ylim=(len(names) - 0.5, -0.5))
    axes.yaxis.grid(False)
    figure.legend(loc="outside right upper")
    return figure


@drawn
def learning_curves(group: Comparison, curves: dict[str, list[Size]]) -> Figure:
    figure = Figure((WIDTH * 0.8, 3.2))
    axes = figure.subplots()
    for learner, curve, colour in zip(curves, curves.values(), cycle(PALETTE)):
        sizes, scores = [size.n_train for size in curve], [size.score for size in curve]
        lows, highs = [each.low for each in scores], [each.high for each in scores]
        axes.fill_between(sizes, lows, highs, color=colour, alpha=0.15, linewidth=0)
        axes.plot(sizes, [each.mean for each in scores], "o-", color=colour, label=learner)
    axes.set(xlabel="training rows", ylabel=group.metric.title, xlim=(0, None))
    figure.legend(loc="outside right upper")
    return figure


@drawn
def over_time(group: Comparison, learners: dict[str, Selection], trivial: list[float]) -> Figure:
    """The folds above, and each one's score below."""
    folds, data = next(iter(learners.values())).folds, group.cell.dataset

    def placed(*times: float) -> list[object]:
        return [np.datetime64(round(x * 1000), "ms") if data.time_is_date else x for x in times]

    figure = Figure((WIDTH, 3.4 + min(0.16 * len(folds), 2)))
    top, bottom = figure.subplots(
        2, sharex=True, height_ratios=[min(0.5 + 0.16 * len(folds), 2.5), 2.4]
    )
    spans = [placed(np.min(np.asarray(f.times)), np.max(np.asarray(f.times))) for f in folds]
    look = {"linewidth": min(7, 100 / len(folds)), "solid_capstyle": "butt"}
    for k, (fold, span) in enumerate(zip(folds, spans, strict=True), 1):
        top.plot(placed(*fold.train_times or ()), [k, k], color=GREY, alpha=0.5, **look)
        top.plot(span, [k, k], color=INK, **look)
    top.set(ylabel="fold", ylim=(len(folds) + 0.7, 0.3))
    top.set_title("training rows in grey, test rows in black", loc="left")
    top.locator_params("y", integer=True, min_n_ticks=1)
    ends = [end for span in spans for end in span]
    for name, each, colour in zip(learners, learners.values(), cycle(PALETTE)):
        bottom.plot(ends, np.repeat(each.card.per_fold(group.metric), 2), color=colour, label=name)
    bottom.plot(ends, np.repeat(trivial, 2), ":", color=GREY, label="no features")
    bottom.set(xlabel=shortened([data.time or ""])[0], ylabel=group.metric.title)
    figure.legend(loc="outside right center")
    return figure
