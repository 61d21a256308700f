"""The main tables as CSV, Markdown and LaTeX, in each of which users' text stays text."""

import io
import re

import pandas as pd

from harness.analysis.comparison import Comparison
from harness.report.blocks import TableBlock
from harness.report.comparison_table import comparison_table
from harness.report.markdown import escaped, one_line, pipe_table
from harness.report.scoreboard import Scoreboard, scoreboard
from harness.report.spreadsheet import write_csv

TABLE_FILES = ("table.csv", "table.md", "table.tex", "comparison.md", "comparison.tex")

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After a row's \\, a bracket or a star would be read as its argument.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "ν": r"$\nu$",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",  # the default text font has no straight one
    }
)


def table_files(groups: list[Comparison]) -> dict[str, str]:
    """By file name."""
    if not groups:
        return {}
    board = scoreboard(groups)
    table = board.table()
    texts = [_csv(board), _markdown(table), _latex(table)]
    if any(group.gaps for group in groups):
        table = comparison_table(groups)
        texts += [_markdown(table), _latex(table)]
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


def _latex(table: TableBlock) -> str:
    rows = [
        [rf"\textbf{{{x.text}}}" if x.style == "best" else _tex(x.text) for x in row]
        for row in table.values()
    ]
    layout = "l" * table.n_text + "r" * (len(table.headings) - table.n_text)
    headings = pd.Index(map(_tex, table.headings))
    body = pd.DataFrame(rows, columns=headings).to_latex(index=False, column_format=layout)
    return f"% {one_line(table.caption)} Needs \\usepackage{{booktabs}}.\n{body}"


def _tex(text: str) -> str:
    # TeX would join -- into a dash, ,, into a quotation mark and so on.
    return re.sub(r"([-,])(?=\1)", r"\1{}", one_line(text).translate(_LATEX))
