"""The look that all figures share, and the way from a Figure to SVG and PDF."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from typing import Any, ParamSpec

import matplotlib.style
import seaborn as sns
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, ScalarFormatter
from rich.cells import cell_len, chop_cells

from harness.phrases import amount
from harness.report.direction import RIGHT_TO_LEFT

P = ParamSpec("P")

WIDTH = 8.6  # inches: the page's column

# Okabe and Ito's colours, which stay apart under colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
)
INK, GREY = "#1f2933", "#7b8794"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, RED, SKY, INK)

_STYLE: dict[Any, Any] = {
    **sns.axes_style("whitegrid"),
    # Text stays text, and a browser sets it in the first of these that it has.
    "svg.fonttype": "none",
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "svg.hashsalt": "svm-harness",  # the same Results give the same bytes
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "date.converter": "concise",
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e8ebee",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "image.cmap": "viridis",
}
# Matplotlib's own font has the superscripts that others lack, and journals refuse Type 3 fonts.
_PDF_STYLE: dict[Any, Any] = {"font.sans-serif": ["DejaVu Sans"], "pdf.fonttype": 42}


@dataclass(frozen=True)
class Drawing:
    """A figure that is drawn only in the formats that are asked for."""

    draw: Callable[[], Figure]
    subject: str = ""  # the dataset, where a page has several

    @cached_property
    def svg(self) -> bytes:
        content = self._saved("svg", {}, {"Date": None})
        return re.sub(rb"[\x00-\x08\x0b-\x1f]", b" ", content)  # XML bars them

    @cached_property
    def pdf(self) -> bytes:
        return self._saved("pdf", _PDF_STYLE, {"CreationDate": None})

    def _saved(self, format: str, style: dict[Any, Any], metadata: dict[str, None]) -> bytes:
        """In our style, and leaving the caller's as it is."""
        file = io.BytesIO()
        with matplotlib.style.context(["default", _STYLE, style]), warnings.catch_warnings():
            # A browser has fonts of its own, and a PDF shows a box.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = self.draw()
            if title := [*filter(None, [*shortened([self.subject]), figure.get_suptitle()])]:
                figure.suptitle(": ".join(title), x=0.005, ha="left", size=10, weight="bold")
                figure.set_figheight(figure.get_figheight() + 0.25)
            for axes in figure.axes:
                _spell_out_amounts(axes.xaxis)
                _spell_out_amounts(axes.yaxis)
            figure.savefig(file, format=format, metadata=metadata)
        return file.getvalue()


def _spell_out_amounts(axis: Axis) -> None:
    """In place of a 1e6 in the corner, which is easily missed."""
    largest = max(map(abs, axis.get_view_interval()))
    if isinstance(axis.get_major_formatter(), ScalarFormatter) and 1e4 <= largest < 1e15:
        axis.set_major_formatter(lambda value, _: amount(value, "z.12g").replace("-", "−"))
        if isinstance(axis, XAxis):
            axis.set_major_locator(MaxNLocator(4 if largest < 1e8 else 2, steps=[1, 2, 5, 10]))


def drawn(draw: Callable[P, Figure]) -> Callable[P, Drawing]:
    """Makes a function return a Drawing of its Figure."""

    @wraps(draw)
    def deferred(*args: P.args, **kwargs: P.kwargs) -> Drawing:
        return Drawing(partial(draw, *args, **kwargs))

    return deferred


def shortened(names: Sequence[str], most: int = 44) -> list[str]:
    """On one line and cut in the middle, since names tend to differ at their ends."""
    lines = [_cut(" ".join(name.split()), most) for name in names]
    # The mark keeps a number that follows an Arabic name from changing sides with it.
    return [x + "\N{LEFT-TO-RIGHT MARK}" if RIGHT_TO_LEFT.search(x) else x for x in lines]


def _cut(line: str, most: int) -> str:
    """A Chinese or Japanese character counts as two."""
    if cell_len(line) <= most:
        return line
    return f"{chop_cells(line, most // 2)[0]}…{chop_cells(line[::-1], most // 2 - 1)[0][::-1]}"


def plain_log_ticks(axis: Axis) -> None:
    """For a logarithmic axis, whose own labels would need mathtext."""
    low, high = axis.get_view_interval()
    steps = [1] if high / low > 300 else [1, 2, 5] if high / low > 5 else [1, 1.5, 2, 3, 5, 7]
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())
