"""Markdown tables in which users' text stays text."""

import re

from tabulate import tabulate


def escaped(text: str) -> str:
    """On one line. GitHub also gives a meaning to $, ~, @, # and :name:."""
    return re.sub(r"[\\`*_\[\]<>|&$~@#]|:(?=\S)", r"\\\g<0>", one_line(text))


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def pipe_table(headings: list[str], rows: list[list[str]], n_text: int) -> str:
    """Of text that is Markdown already. The columns after the first `n_text` hold numbers."""
    alignment = ["left" if position < n_text else "right" for position in range(len(headings))]
    return tabulate(rows, headings, "pipe", disable_numparse=True, colalign=alignment) + "\n"
