"""The two output streams: data goes to stdout, progress and notes to stderr."""

import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Without markup, brackets and colons in users' names stay as they are.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def note(text: str) -> None:
    err.print(Text.assemble(("Note: ", "yellow"), text))


def complain(text: str) -> None:
    err.print(text, style="red")


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str]], n_text: int = 1) -> None:
    """The first `n_text` columns hold text and may wrap; the others are numbers, and never do."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, heading in enumerate(headings):
        is_text = position < n_text
        table.add_column(
            heading, justify="left" if is_text else "right", no_wrap=not is_text, overflow="fold"
        )
    for row in rows:
        table.add_row(*row)
    # A pipe has no width, and a narrow terminal should wrap lines rather than lose digits.
    unbounded = out.options.update_width(sys.maxsize)
    needed = out.measure(table, options=unbounded)
    width = max(out.width, needed.minimum) if out.is_terminal else needed.maximum
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
