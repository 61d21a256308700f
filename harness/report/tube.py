"""The files of `explain` for regression: a page with the tube, and each row's role."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from harness.phrases import amount
from harness.report.blocks import Picture, Section, TableBlock, Text
from harness.report.explanation import tree_section, with_keys
from harness.report.figures.canvas import BLUE, GREY, INK, ORANGE, RED, WIDTH, drawn, shortened
from harness.report.layout import render_page
from harness.report.spreadsheet import write_csv
from harness.results.explanation import Tube
from harness.results.files import write_atomically

_MOST_POINTS = 2000
_LOOKS = {
    "inside": ("inside the tube (β = 0)", GREY),
    "edge": ("on its edge (0 < |β| < C)", INK),
    "outside": ("outside it (|β| = C)", RED),
}


def headline(about: Tube) -> str:
    fitted = f"{about.learner}, fitted on all {len(about.y):,} rows of {about.dataset}"
    capped = "" if about.converged else " It stopped at the iteration cap, short of the optimum."
    count = np.count_nonzero(about.beta)
    return f"{fitted}{with_keys(about.chosen)}, has {count:,} support vectors.{capped}"


def number_rows(about: Tube) -> list[list[str]]:
    counts = [[f"rows {_LOOKS[role][0]}", f"{rows.sum():,}"] for role, rows in about.roles.items()]
    scale = "the target's logarithm" if about.is_log else "the target"
    widths = {
        f"epsilon, in standard deviations of {scale}": about.epsilon / about.deviation,
        f"half the tube's width, in units of {scale}": about.epsilon,
    }
    return [*([name, amount(width, ".5g")] for name, width in widths.items()), *counts]


def write_tube(about: Tube, folder: Path) -> tuple[Path, Path]:
    """Returns the page and the table."""
    caption = "Errors within the tube cost nothing, so only the other rows shape the function."
    if about.curve is None:
        caption += " Each row's true value is drawn against its fitted one."
    if len(about.y) > _MOST_POINTS:
        caption += " Only a sample of the rows is drawn."
    if about.x is not None and (blank := int(np.isnan(about.x).sum())):
        caption += f" {blank:,} rows lack the feature, and are not drawn."
    table = TableBlock(["", "value"], [[*row] for row in number_rows(about)])
    tube = Section(
        "The tube", [Text(headline(about)), Picture("tube", _tube(about), caption), table]
    )
    sections = [tube, tree_section(about.tree_rules, about.tree_chosen)]
    page = render_page("Why does the SVR predict as it does?", about.dataset, sections)
    roles = np.select(list(about.roles.values()), list(about.roles), "")
    columns = (each.tolist() for each in (about.rows, about.y, about.fitted, about.beta, roles))
    write_csv(
        lines := io.StringIO(), [["row", "y", "f", "beta", "role"], *zip(*columns, strict=True)]
    )
    write_atomically(folder / "explain.html", page.encode())
    write_atomically(folder / "rows.csv", lines.getvalue().encode())
    return folder / "explain.html", folder / "rows.csv"


@drawn
def _tube(about: Tube) -> Figure:
    figure = Figure((WIDTH, 4))
    axes, (feature, target) = figure.subplots(), shortened([about.feature, about.target])
    if about.curve is None or about.x is None:
        x, feature = about.fitted, f"fitted {target}"
        mesh = values = np.array([x.min(), x.max()])
    else:
        x, (mesh, values, trees) = about.x, about.curve
        axes.plot(mesh, trees, color=ORANGE, linewidth=1, label="tree")
    axes.plot(mesh, values, color=BLUE, label="no error" if about.curve is None else "SVR")
    band = values - about.epsilon, values + about.epsilon
    if about.is_log:
        band = values / np.exp(about.epsilon), values * np.exp(about.epsilon)
    axes.fill_between(mesh, *band, color=BLUE, alpha=0.18, linewidth=0, label="tube")
    is_drawn = np.arange(len(x)) % (1 + (len(x) - 1) // _MOST_POINTS) == 0
    for role, rows in about.roles.items():
        label, colour = _LOOKS[role]
        axes.scatter(
            x[rows & is_drawn],
            about.y[rows & is_drawn],
            14,
            colour,
            linewidths=0,
            zorder=3,
            label=label,
        )
    axes.set(xlabel=feature, ylabel=target)
    figure.legend(loc="outside right upper")
    return figure
