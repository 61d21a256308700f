"""Figures of what the inner folds saw."""

import math
from collections import Counter
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from harness.analysis.findings.surface import Surface
from harness.phrases import assignments
from harness.report.figures.canvas import BLUE, INK, ORANGE, WIDTH, drawn, shortened

_SYMBOLS = {"C": "C", "nu": "ν"}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_TICKS = 12


@drawn
def heat_map(surface: Surface) -> Figure:
    """The penalty x gamma, at the best of any other parameters."""
    penalties, gammas = surface.values(surface.penalty), surface.values("gamma")
    scores = np.full((len(gammas), len(penalties)), np.nan)
    for point in sorted(surface.points, key=lambda each: -surface.metric.loss(each.score)):
        if (gamma := point.params.get("gamma")) in gammas:
            scores[gammas.index(gamma), penalties.index(point.params[surface.penalty])] = (
                point.score
            )
    figure = Figure((WIDTH * 0.8, 1.3 + 0.22 * min(max(len(gammas), 5), 12)))
    axes = figure.subplots()
    # The colours span the better scores alone: a hopeless corner would wash out the rest.
    rising = surface.metric.higher_is_better
    low, high = np.nanquantile(scores, [0.4, 1] if rising else [0, 0.6])
    least = 2 * surface.metric.equivalence
    low, high = (min(low, high - least), high) if rising else (low, max(high, low + least))
    colours = sns.color_palette("crest" if rising else "crest_r", as_cmap=True)
    mesh = axes.pcolormesh(scores, cmap=colours, vmin=low, vmax=high, ec="white", lw=0.5)
    label = f"inner {surface.metric.title}"
    figure.colorbar(mesh, label=label, extend="min" if rising else "max", aspect=16)
    _mark_plateau(axes, abs(scores - surface.best.score) <= surface.plateau_width)
    if (best := surface.recommended).get("gamma") in gammas and best[surface.penalty] in penalties:
        x, y = penalties.index(best[surface.penalty]) + 0.16, gammas.index(best["gamma"]) + 0.5
        axes.scatter(x, y, 120, ORANGE, marker="*", edgecolors=INK, linewidths=0.5, zorder=4)
    chosen = Counter((each[surface.penalty], each.get("gamma")) for each in surface.choices)
    for (penalty, gamma), count in chosen.items():
        if penalty in penalties and gamma in gammas:
            x, y = penalties.index(penalty) + 0.5, gammas.index(gamma) + 0.5
            axes.scatter(x, y, 170, "white", edgecolors=INK)
            axes.text(x, y, str(count), ha="center", va="center_baseline", size=8.5)
    for axis, values in ((axes.xaxis, penalties), (axes.yaxis, gammas)):
        places, texts = _ticks(values)
        axis.set_ticks([place + 0.5 for place in places], texts)
    axes.set(xlabel=_SYMBOLS[surface.penalty], ylabel="gamma", title=shortened([surface.label])[0])
    axes.grid(False)
    return figure


@drawn
def paths(surfaces: list[Surface]) -> Figure:
    """Inner score and support vectors along each Surface's penalty."""
    figure = Figure((WIDTH, 0.3 + 2.1 * len(surfaces)))
    for surface, row in zip(
        surfaces, figure.subplots(len(surfaces), 2, squeeze=False), strict=True
    ):
        points = surface.path()
        fixed = {
            k: v for k, v in surface.best.params.items() if k not in (surface.penalty, "kernel")
        }
        lines = (
            (f"inner {surface.metric.title}", BLUE, [point.score for point in points]),
            ("support vectors", ORANGE, [point.n_support or math.nan for point in points]),
        )
        for axes, (name, colour, values) in zip(row, lines, strict=True):
            axes.plot(values, color=colour, marker="o", markersize=4.5)
            axes.set_xticks(*_ticks([point.params[surface.penalty] for point in points]))
            axes.set(xlabel=_SYMBOLS[surface.penalty], ylabel=name)
            axes.locator_params("y", nbins=4)
        unnamed = [each for each in assignments(fixed) if each not in surface.label.split()]
        title = shortened([" ".join([surface.label, *unnamed])], 56)[0]
        row[0].set_title(title, loc="left")
    return figure


def _mark_plateau(axes: Axes, inside: NDArray[np.bool_]) -> None:
    """Draws each edge that has the plateau on one side alone."""
    look: dict[str, Any] = {"colors": ORANGE, "linewidth": 2, "capstyle": "round", "clip_on": False}
    y, x = np.nonzero(np.diff(inside, axis=0, prepend=False, append=False))
    axes.hlines(y, x, x + 1, **look)
    y, x = np.nonzero(np.diff(inside, axis=1, prepend=False, append=False))
    axes.vlines(x, y, y + 1, **look)
    axes.set(xlim=(0, inside.shape[1]), ylim=(0, inside.shape[0]))


def _ticks(values: list[float]) -> tuple[list[int], list[str]]:
    """Places and labels for a grid's values, as powers of two if they all are."""
    if len(values) > 4 and all(math.log2(value).is_integer() for value in values):
        texts = ["2" + f"{math.log2(value):.0f}".translate(_SUPERSCRIPTS) for value in values]
    else:
        texts = [f"{value:.3g}" if value < 1000 else f"{value:g}" for value in values]
    room = min(_MOST_TICKS, 48 // max(map(len, texts)))
    step = math.ceil(len(values) / room)
    return list(range(0, len(values), step)), texts[::step]
