"""Writes a Study's report: one self-contained HTML file."""

import base64
import io
from pathlib import Path

import jinja2
import seaborn as sns
from matplotlib.figure import Figure

from harness.analysis.comparison import comparisons
from harness.analysis.leaderboard import Entry, headings, leaderboard
from harness.results.files import write_atomically
from harness.results.record import Result, Study


def write_report(study: Study, results: list[Result], folder: Path) -> Path:
    sections = []
    for comparison in comparisons(results):
        entries = leaderboard(comparison)
        figure = _against_tree(entries, comparison.cell.metric)
        sections.append((comparison.cell.dataset, headings(comparison), entries, figure))
    templates = jinja2.Environment(loader=jinja2.PackageLoader("harness.report"), autoescape=True)
    page = templates.get_template("report.html").render(study=study, sections=sections)
    write_atomically(folder / "report.html", page.encode())
    return folder / "report.html"


def _against_tree(entries: list[Entry], metric: str) -> str | None:
    gaps = [(entry.label, entry.difference) for entry in entries if entry.difference]
    if not gaps:
        return None
    figure = Figure(figsize=(7, 1 + 0.3 * len(gaps)), layout="constrained")
    axes, places = figure.subplots(), range(len(gaps))
    axes.axvline(0, color="grey")
    axes.hlines(places, [gap.low for _, gap in gaps], [gap.high for _, gap in gaps])
    sns.scatterplot(x=[gap.mean for _, gap in gaps], y=places, ax=axes)
    axes.set_yticks(places, [label for label, _ in gaps], parse_math=False)
    axes.set(xlabel=f"{metric} minus the tree's", ylim=(len(gaps) - 0.5, -0.5))
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return base64.b64encode(image.getvalue()).decode()
