"""The pictures of `explain`."""

from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from harness.arrays import Floats, Ints
from harness.phrases import counted
from harness.report.figures.canvas import GREY, INK, PALETTE, WIDTH, drawn, shortened
from harness.results.explanation import Explanation, FeatureSpace, Plane, ProblemGeometry

_MOST_POINTS = 2000
_COLUMN_GAP = 0.2  # inches, in a legend
_LEVELS: dict[str, Any] = {"levels": [-1, 0, 1], "colors": INK, "linestyles": ["--", "-", "--"]}


@drawn
def boundary_beside_tree(about: Explanation, plane: Plane) -> Figure:
    figure = Figure(figsize=(WIDTH, 4.3))
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    is_binary = len(about.problems) == 1
    for axes, regions in ((left, plane.svm_classes), (right, plane.tree_classes)):
        colours = ListedColormap(_colours(about))
        extent = (plane.x[0], plane.x[-1], plane.y[0], plane.y[-1])
        shading = {"cmap": colours, "vmin": -0.5, "vmax": colours.N - 0.5, "alpha": 0.16}
        axes.imshow(regions, origin="lower", extent=extent, aspect="auto", **shading)
        axes.grid(False)
    if is_binary:
        left.contour(plane.x, plane.y, plane.values[..., 0], linewidths=[1, 1.6, 1], **_LEVELS)
    _scatter(left, about, about.points, _support(about.problems), about.axes)
    _scatter(right, about, about.points, about.y[:0], [about.axes[0], ""])
    left.set_title("SVM")
    right.set_title("Tree")
    _legend(figure, about, lines=is_binary)
    return figure


@drawn
def one_problem(about: Explanation, plane: Plane, k: int) -> Figure:
    figure = Figure(figsize=(WIDTH / 2, 3.6))
    axes, problem = figure.subplots(), about.problems[k]
    axes.contour(plane.x, plane.y, plane.values[..., k], linewidths=[1, 1.6, 1], **_LEVELS)
    _scatter(axes, about, about.points, _support([problem]), about.axes, problem.places)
    return figure


@drawn
def projection(about: Explanation) -> Figure:
    figure = Figure(figsize=(WIDTH, 4.6))
    axes = figure.subplots()
    _scatter(axes, about, about.points, _support(about.problems), about.axes)
    axes.set_title("A projection, not the space in which the SVM decides")
    _legend(figure, about, lines=False)
    return figure


@drawn
def margins(problem: ProblemGeometry) -> Figure:
    figure = Figure(figsize=(WIDTH, 2.3))
    axes = figure.subplots()
    axes.axvspan(-1, 1, color=GREY, alpha=0.15, linewidth=0)
    sns.histplot(x=problem.labels * problem.values, bins=50, ax=axes, color=PALETTE[0], linewidth=0)
    for level, style in zip((-1, 0, 1), ("--", "-", "--"), strict=True):
        axes.axvline(level, color=INK, linestyle=style, linewidth=1)
    axes.set(xlabel="y·f(x)", ylabel="rows")
    return figure


@drawn
def in_feature_space(about: Explanation, space: FeatureSpace, k: int) -> Figure:
    figure = Figure(figsize=(WIDTH * 0.7, 4.8))
    problem, w, b = about.problems[k], space.weights[:, k], about.problems[k].numbers["b"]
    low, high = space.points.min(axis=0), space.points.max(axis=0)
    x, y = np.meshgrid(*np.linspace(low, high, 40).T[:2])
    axes: Any = figure.add_subplot(projection="3d" if len(w) == 3 else None)
    if len(w) == 3:
        with np.errstate(all="ignore"):
            z = -(b + w[0] * x + w[1] * y) / w[2]
        z[(z < low[2]) | (z > high[2])] = np.nan
        axes.plot_surface(x, y, z, color=GREY, alpha=0.3, linewidth=0, rcount=12, ccount=12)
        axes.locator_params(nbins=3)
        axes.view_init(elev=9, azim=-60)
        axes.set_zlabel(shortened(space.axes)[2])
    else:
        axes.use_sticky_edges = False  # or the contour would put the outermost rows on the frame
        axes.contour(x, y, w[0] * x + w[1] * y + b, linewidths=[1, 1.6, 1], **_LEVELS)
    _scatter(axes, about, space.points, _support([problem]), space.axes, problem.places)
    return figure


def omissions(points: Floats | None, problems: list[ProblemGeometry]) -> str:
    """Which of the problems' rows a picture of `points` leaves out. Empty if it draws them all."""
    assert points is not None
    places, support = np.unique(np.concatenate([p.places for p in problems])), _support(problems)
    shown, n_blank = _drawn_rows(points, places), int(np.isnan(points[places]).any(axis=1).sum())
    if len(shown) == len(places):
        return ""
    captions = [
        f"The picture has {len(shown):,} of the {len(places):,} rows, and "
        f"{np.isin(support, shown).sum():,} of the {len(support):,} support vectors."
    ]
    if n_blank:
        captions.append(
            f"It leaves out {counted(n_blank, 'row')} with a blank, which the fit used."
        )
    if len(shown) + n_blank < len(places):
        captions.append("The rows in it are a random sample.")
    return " ".join(captions)


def _drawn_rows(points: Floats, places: Ints) -> Ints:
    whole: Ints = places[~np.isnan(points[places]).any(axis=1)]
    if len(whole) > _MOST_POINTS:
        return np.random.default_rng(0).choice(whole, _MOST_POINTS, replace=False)
    return whole


def _colours(about: Explanation) -> list[Any]:
    n = len(about.classes)
    return list(PALETTE[:n]) if n <= len(PALETTE) else list(sns.husl_palette(n))


def _support(problems: list[ProblemGeometry]) -> Ints:
    return np.unique(np.concatenate([each.places[each.alpha > 0] for each in problems]))


def _scatter(
    axes: Any,
    about: Explanation,
    points: Floats | None,
    ringed: Ints,
    names: list[str],
    places: Ints | None = None,
) -> None:
    assert points is not None
    shown = _drawn_rows(points, np.arange(len(points)) if places is None else places)
    colours = _colours(about)
    axes.scatter(*points[shown].T, c=[colours[c] for c in about.y[shown]], s=14, linewidths=0)
    rings = points[np.intersect1d(shown, ringed)]
    axes.scatter(*rings.T, s=52, facecolors=(0, 0, 0, 0), edgecolors=INK, linewidths=0.7)
    axes.set(xlabel=shortened(names)[0], ylabel=shortened(names)[1])


def _legend(figure: Figure, about: Explanation, *, lines: bool) -> None:
    handles = [Line2D([], [], marker="o", linestyle="", color=each) for each in _colours(about)]
    handles.append(Line2D([], [], marker="o", linestyle="", color=INK, fillstyle="none"))
    names = [*shortened(about.classes, 32), "support vector"]
    if lines:
        handles += [Line2D([], [], color=INK), Line2D([], [], color=INK, linestyle="--")]
        names += ["f = 0", "f = ±1"]
    # A legend does not wrap, so one column is measured to see how many fit.
    trial = figure.legend(handles, names)
    column = trial.get_window_extent().transformed(figure.dpi_scale_trans.inverted())
    trial.remove()
    width, height = figure.get_size_inches()
    n_columns = min(len(names), max(1, int(width / (column.width + _COLUMN_GAP))))
    figure.set_figheight(height + column.height / n_columns)
    figure.legend(handles, names, loc="outside lower center", ncols=n_columns)
