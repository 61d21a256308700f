"""One progress bar for a whole command, and word of each Cell that does not end well."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from harness.analysis.labels import cell_label
from harness.cli.console import complain, err
from harness.results.record import Result
from harness.running.execution import Observer


class _Bar(Observer):
    def __init__(self, bar: Progress) -> None:
        self._bar = bar
        self._task = bar.add_task("", total=1, visible=False)

    def progress(self, done: float, total: float) -> None:
        share = round(done / total, 9) if total else 1
        self._bar.update(self._task, completed=share, visible=True)

    def ended(self, result: Result) -> None:
        if result.status == "failed":
            complain(f"{cell_label(result.cell)} failed. {result.reason}")


@contextmanager
def progress_bar() -> Iterator[Observer]:
    columns = (
        TextColumn("Cross-validating"),
        BarColumn(bar_width=24),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("elapsed,"),
        TimeRemainingColumn(),
        TextColumn("left"),
    )
    with Progress(*columns, console=err, speed_estimate_period=600, refresh_per_second=4) as bar:
        yield _Bar(bar)
