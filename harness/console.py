"""The two output streams: data goes to stdout, progress and notes to stderr."""

import io
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.errors import WARNING


class _Console(Console):
    def __init__(self, **options: Any) -> None:
        # Without markup, brackets and colons in users' names stay as they are.
        super().__init__(markup=False, emoji=False, highlight=False, **options)

    def on_broken_pipe(self) -> None:
        """Left to rich, `| head` would give the exit code of a failed Cell."""
        raise BrokenPipeError


out = _Console(soft_wrap=True)
err = _Console(soft_wrap=True, stderr=True)

LOG_SECONDS = 25  # between the lines of a log
_MOST_RICH_ROWS = 300  # rich takes over a millisecond for each


def write_any_text() -> None:
    """Redirected output becomes UTF-8, since a code page such as Windows's lacks most letters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


@contextmanager
def working(text: str) -> Iterator[None]:
    """For a step that may be long: a spinner on a terminal, and a line now and then in a log."""
    started, ended = time.monotonic(), threading.Event()

    def log() -> None:
        while not (err.is_terminal or ended.wait(LOG_SECONDS)):
            err.print(f"{text}, {timedelta(seconds=round(time.monotonic() - started))} elapsed")

    threading.Thread(target=log, daemon=True).start()
    try:
        with err.status(text):
            yield
    finally:
        ended.set()


def note(text: str) -> None:
    lead = (WARNING, "bold red") if text.startswith(WARNING) else ("Note: ", "yellow")
    err.print(Text.assemble(lead, text.removeprefix(WARNING)))


def complain(text: str) -> None:
    err.print(text, style="red")


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str]], n_text: int = 1) -> None:
    """The first `n_text` columns hold text and may wrap; the others are numbers, and never do."""
    headings, lines = list(headings), [list(row) for row in rows]
    if len(lines) > _MOST_RICH_ROWS:
        _print_plainly([headings, *lines], n_text)
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, heading in enumerate(headings):
        is_text = position < n_text
        table.add_column(
            heading, justify="left" if is_text else "right", no_wrap=not is_text, overflow="fold"
        )
    for line in lines:
        table.add_row(*line)
    # A pipe has no width, and a narrow terminal should wrap lines rather than lose digits.
    unbounded = out.options.update_width(sys.maxsize)
    needed = out.measure(table, options=unbounded)
    width = max(out.width, needed.minimum) if out.is_terminal else needed.maximum
    _Console(width=width).print(table)


def _print_plainly(lines: list[list[str]], n_text: int) -> None:
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for position, (text, width) in enumerate(zip(line, widths, strict=True)):
            padding = " " * (width - cell_len(text))
            cells.append(text + padding if position < n_text else padding + text)
        print("  ".join(cells).rstrip())
