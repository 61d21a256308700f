"""Figures in which a dataset is one observation."""

import numpy as np
import pandas as pd
import scikit_posthocs
import seaborn as sns
from matplotlib.figure import Figure

from harness.analysis.comparison import SELECTED
from harness.analysis.findings.across import Panel
from harness.analysis.findings.axes import Effect
from harness.arrays import Floats
from harness.phrases import the_baseline
from harness.report.figures.canvas import BLUE, GREY, INK, ORANGE, WIDTH, drawn, shortened

_MOST_NAMED = 30  # datasets in the scatter plot


@drawn
def rank_diagram(
    ranks: dict[str, float], opponents: set[str], critical: float, differ: bool
) -> Figure:
    """Unless Friedman's test found that the learners `differ`, one bar joins them all."""
    names, values = list(ranks), np.array(list(ranks.values()))
    apart = differ & (abs(values[:, None] - values) > critical)
    figure = Figure((WIDTH, 1.3 + 0.13 * len(ranks)))
    axes = figure.subplots()
    parts = scikit_posthocs.critical_difference_diagram(
        ranks,
        pd.DataFrame(np.where(apart, 0.0, 1.0), names, names),
        ax=axes,
        color_palette={name: ORANGE if name in opponents else BLUE for name in names},
        label_fmt_left="{label} ({rank:.1f})",
        label_fmt_right="({rank:.1f}) {label}",
        marker_props={"s": 16},
        elbow_props={"linewidth": 0.8},
        crossbar_props={"color": INK, "linewidth": 2.2},
    )
    for label in parts["labels"]:
        label.set(
            text=f"\N{NO-BREAK SPACE}{shortened([label.get_text()], 36)[0]}\N{NO-BREAK SPACE}",
            color=INK,
        )
    axes.grid(False)
    axes.spines["top"].set(visible=True, color=GREY)
    axes.set_title("mean rank (1 is best)")
    return figure


@drawn
def svm_against_baseline(panel: Panel) -> Figure:
    pairs = sorted(panel.pairs(SELECTED, panel.against).items(), key=lambda pair: pair[1][0])
    y, x = np.array([scores for _, scores in pairs]).T
    low, high = min(x.min(), y.min()), max(x.max(), y.max())
    margin = max(0.08 * (high - low), 0.005)
    limits, name = (low - margin, high + margin), panel.metric.title
    figure = Figure((WIDTH * 0.8, 4.4))
    axes = figure.subplots()
    side = limits[1] if panel.metric.higher_is_better else limits[0]
    axes.fill_between(limits, limits, side, color=BLUE, alpha=0.06, linewidth=0)
    axes.plot(limits, limits, color=GREY, linewidth=0.9)
    sns.scatterplot(x=x, y=y, color=BLUE, s=48, zorder=4, ax=axes)
    if len(pairs) <= _MOST_NAMED:
        # The names stand in a column beside the plot, where they cannot collide.
        heights = _spread((y - limits[0]) / (limits[1] - limits[0]), min(0.045, 1 / len(pairs)))
        titles = shortened([group.title for group, _ in pairs], 28)
        for title, point, height in zip(titles, zip(x, y, strict=True), heights, strict=True):
            line = {"arrowstyle": "-", "color": "#c3cad1", "linewidth": 0.6, "relpos": (0, 0.5)}
            place = (1.06, height)
            axes.annotate(
                title, point, place, textcoords="axes fraction", va="center", arrowprops=line
            )
    axes.set(xlim=limits, ylim=limits, xlabel=f"{the_baseline(panel.against)}'s {name}")
    axes.set(ylabel=f"the selected SVM's {name}")
    axes.grid(False)
    return figure


@drawn
def axis_effect(effect: Effect, levels: list[str]) -> Figure:
    scores = pd.DataFrame(
        [[means[level][effect.metric.name] for level in levels] for means in effect.means]
    )
    centred = scores.sub(scores.mean(axis=1), axis=0)
    figure = Figure((WIDTH, 0.75 + 0.3 * len(levels)))
    axes = figure.subplots()
    axes.axvline(0, color=INK, linewidth=0.8)
    points = centred.melt()
    sns.scatterplot(points, x="value", y="variable", color=BLUE, alpha=0.55, s=40, ax=axes)
    axes.scatter(centred.mean(), centred.columns, 260, INK, marker="|", linewidths=2, zorder=3)
    axes.set_yticks(range(len(levels)), shortened(levels))
    label = f"{effect.metric.title} minus the dataset's mean over these rows"
    axes.set(xlabel=label, ylabel="", ylim=(len(levels) - 0.5, -0.5))
    return figure


def _spread(heights: Floats, gap: float) -> Floats:
    """Ascending heights, moved until they lie `gap` apart and none is above 1."""
    steps = gap * np.arange(len(heights))
    floor: Floats = np.minimum(np.maximum.accumulate(heights - steps), 1 - steps[-1])
    return floor + steps
