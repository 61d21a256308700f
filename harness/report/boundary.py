"""The files of `explain` for novelty: a page with the boundary, and each row's score."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from harness.report.blocks import Block, Picture, Section, TableBlock, Text
from harness.report.figures.canvas import BLUE, GREY, INK, RED, WIDTH, drawn, shortened
from harness.report.layout import render_page
from harness.report.spreadsheet import write_csv
from harness.results.explanation import Boundary
from harness.results.files import write_atomically

_MOST_POINTS = 2000
_TITLES = {
    "n_support": "support vectors",
    "n_bounded": "of those, at their bound",
    "rho": "ρ, the SVM's own level",
    "cut": "the cut's score above that level",
}


def headline(about: Boundary) -> str:
    is_called, n_novel = about.scores > 0, int(about.y.sum())
    text = (
        f"{about.learner}, fitted on the {len(about.y) - n_novel:,} normal rows of {about.dataset},"
    )
    if n_novel:
        text += f" calls {is_called[about.y == 1].sum():,} of the {n_novel:,} other rows novel."
    else:
        text += f" has {about.numbers['n_support']:,} support vectors."
    return text + ("" if about.converged else " It stopped at the iteration cap.")


def number_rows(about: Boundary) -> list[list[str]]:
    numbers = about.params | about.numbers
    return [
        [_TITLES.get(k, k), v if isinstance(v, str) else f"{v:,.5g}"] for k, v in numbers.items()
    ]


def write_boundary(about: Boundary, folder: Path) -> tuple[Path, Path]:
    """Returns the page and the table."""
    blocks: list[Block] = [Text(headline(about))]
    if about.points is not None:
        caption = (
            "A row outside the shaded region is novel. The cut comes from held-out rows, so fewer "
            "training rows lie outside than new normal rows will."
            if about.plane
            else "A projection. To see a boundary, fit on two columns: add reduce=pca reduce.k=2."
        )
        if len(about.y) > _MOST_POINTS or np.isnan(about.points).any():
            caption += " Only some of the rows are drawn."
        blocks.append(Picture("boundary", _boundary(about), caption))
    blocks.append(TableBlock(["", "value"], [[*row] for row in number_rows(about)]))
    sections = [Section("The boundary", blocks)]
    page = render_page("What does the SVM take for normal?", about.dataset, sections)
    truth, said = (np.where(each, "novel", "normal") for each in (about.y, about.scores > 0))
    columns = (each.tolist() for each in (about.rows, truth, said, about.scores, about.alpha))
    header = ["row", "truth", "prediction", "score_novel", "alpha"]
    write_csv(lines := io.StringIO(), [header, *zip(*columns, strict=True)])
    write_atomically(folder / "explain.html", page.encode())
    write_atomically(folder / "rows.csv", lines.getvalue().encode())
    return folder / "explain.html", folder / "rows.csv"


@drawn
def _boundary(about: Boundary) -> Figure:
    assert about.points is not None
    figure = Figure((WIDTH, 4.6))
    axes = figure.subplots()
    if about.plane:
        axes.contourf(*about.plane, levels=[-np.inf, 0], colors=[BLUE], alpha=0.15)
        axes.contour(*about.plane, levels=[0], colors=[INK], linewidths=1.2)
    is_drawn = np.random.default_rng(0).permutation(len(about.y)) < _MOST_POINTS
    for truth, is_called, label, colour, marker in (
        (0, False, "normal", GREY, "o"),
        (0, True, "normal, called novel", INK, "x"),
        (1, True, "novel, found", RED, "x"),
        (1, False, "novel, missed", RED, "o"),
    ):
        if (rows := is_drawn & (about.y == truth) & ((about.scores > 0) == is_called)).any():
            axes.plot(*about.points[rows].T, marker, color=colour, ms=4, mew=1, label=label)
    axes.set(xlabel=shortened(about.axes)[0], ylabel=shortened(about.axes)[1])
    figure.legend(loc="outside right upper")
    return figure
