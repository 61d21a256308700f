"""A table as LaTeX that fits an article's page, with no package but booktabs."""

import re
from textwrap import wrap

import pandas as pd

from harness.report.blocks import TableBlock, Value
from harness.report.markdown import one_line

_MOST_ROWS = 36  # lines in one tabular, which cannot break across pages
_LONGEST_TEXT, _LONGEST_HEADING = 30, 14  # characters in a line of a table that has to be narrowed
# In ems: an indented line of the article class at 10 points, and a whole one at 8.
_WIDTH, _SMALL_WIDTH = 33.0, 40.0
_GAP, _SMALL_GAP = 1.2, 0.75
_SMALL = r"\footnotesize\setlength{\tabcolsep}{3pt}\setlength{\parindent}{0pt}"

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


def latex_table(table: TableBlock) -> str:
    """One bare tabular if that fits. Else small ones, each of which repeats the first column."""
    comment = f"% {one_line(table.caption)} Needs \\usepackage{{booktabs}}.\n"
    rows, columns = [list(map(Value, table.headings)), *table.values()], range(len(table.headings))
    whole = [[Value(one_line(x.text), x.style) for x in row] for row in rows]
    if sum(_ems(whole, k) + _GAP for k in columns) <= _WIDTH and len(rows) <= _MOST_ROWS:
        return comment + _tabular(whole, list(columns), table.n_text)
    wrapped = [[_wrapped(x, _LONGEST_HEADING) for x in whole[0]]]
    wrapped += [
        [_wrapped(x, _LONGEST_TEXT) if k < table.n_text else x for k, x in enumerate(row)]
        for row in whole[1:]
    ]
    parts = [
        _tabular([wrapped[0], *page], part, table.n_text)
        for part in _column_parts(wrapped)
        for page in _pages(wrapped[1:])
    ]
    return comment + f"{{{_SMALL}\n" + "\\par\\medskip\n".join(parts) + "\\par}\n"


def _wrapped(value: Value, width: int) -> Value:
    return Value("\n".join(wrap(value.text, width)), value.style)


def _ems(rows: list[list[Value]], column: int) -> float:
    """Generously, in Computer Modern."""
    return max(
        sum(0.3 if x in " .,[]il" else 0.9 if x.isupper() or x in "mw+=<%&" else 0.56 for x in line)
        for row in rows
        for line in row[column].text.split("\n")
    )


def _column_parts(rows: list[list[Value]]) -> list[list[int]]:
    widths = [_ems(rows, k) + _SMALL_GAP for k in range(len(rows[0]))]
    parts = [[0]]
    for column in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[k] for k in (*parts[-1], column)) > _SMALL_WIDTH:
            parts.append([0])
        parts[-1].append(column)
    return parts


def _pages(rows: list[list[Value]]) -> list[list[list[Value]]]:
    pages: dict[int, list[list[Value]]] = {}
    n_lines = 0
    for row in rows:
        pages.setdefault(n_lines // _MOST_ROWS, []).append(row)
        n_lines += 1 + max(value.text.count("\n") for value in row)
    return list(pages.values())


def _tabular(rows: list[list[Value]], columns: list[int], n_text: int) -> str:
    sides = {k: "l" if k < n_text else "r" for k in columns}
    headings, *body = ([_cell(row[k], side) for k, side in sides.items()] for row in rows)
    frame = pd.DataFrame(body, columns=pd.Index(headings))
    return str(frame.to_latex(index=False, column_format="".join(sides.values())))


def _cell(value: Value, side: str) -> str:
    text = r"\\".join(lines := [_tex(line) for line in value.text.split("\n")])
    text = rf"\shortstack[{side}]{{\strut {text}}}" if len(lines) > 1 else text
    return rf"\textbf{{{text}}}" if value.style == "best" else text


def _tex(text: str) -> str:
    # TeX would join -- into a dash, ,, into a quotation mark and so on.
    return re.sub(r"([-,])(?=\1)", r"\1{}", text.translate(_LATEX))
