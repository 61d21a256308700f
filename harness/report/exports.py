"""The main tables as CSV, Markdown and LaTeX, in each of which users' text stays text."""

import io

from harness.analysis.comparison import Comparison
from harness.report.blocks import TableBlock
from harness.report.comparison_table import comparison_table
from harness.report.latex import latex_table
from harness.report.markdown import escaped, pipe_table
from harness.report.scoreboard import Scoreboard, scoreboard
from harness.report.spreadsheet import write_csv

TABLE_FILES = ("table.csv", "table.md", "table.tex", "comparison.md", "comparison.tex")


def table_files(groups: list[Comparison]) -> dict[str, str]:
    """By file name."""
    if not groups:
        return {}
    board = scoreboard(groups)
    table = board.table()
    texts = [_csv(board), _markdown(table), latex_table(table)]
    if any(group.gaps for group in groups):
        table = comparison_table(groups)
        texts += [_markdown(table), latex_table(table)]
    return dict(zip(TABLE_FILES, texts, strict=False))


def _csv(board: Scoreboard) -> str:
    """Always a row per dataset, at full precision."""
    rows = [
        [group.title, group.metric.name, *(scores.get(name, "") for name in board.learners)]
        for group, scores in board.scores.items()
    ]
    file = io.StringIO()
    write_csv(file, [["dataset", "metric", *board.learners], *rows])
    return file.getvalue()


def _markdown(table: TableBlock) -> str:
    rows = [
        [f"**{x.text}**" if x.style == "best" else escaped(x.text) for x in row]
        for row in table.values()
    ]
    return (
        pipe_table([*map(escaped, table.headings)], rows, table.n_text)
        + f"\n{escaped(table.caption)}\n"
    )
