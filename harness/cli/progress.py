"""One progress bar for a whole command, and word of each Cell that does not end well."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from harness.analysis.labels import cell_label
from harness.console import complain, err
from harness.results.record import Result
from harness.running.execution import Observer


class _Bar(Observer):
    def __init__(self, bar: Progress, displays: ExitStack) -> None:
        self._bar, self._displays = bar, displays
        self._task = bar.add_task("", total=1, visible=False)

    def progress(self, done: float, total: float) -> None:
        share = round(done / total, 9) if total else 1
        self._bar.update(self._task, completed=share, visible=True)

    def ended(self, result: Result) -> None:
        if result.status == "failed":
            complain(f"{cell_label(result.cell)} failed. {result.reason}")

    def concluding(self) -> None:
        self._displays.close()
        self._displays.enter_context(err.status("Writing the report and MLflow's runs"))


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
    bar = Progress(*columns, console=err, speed_estimate_period=600, refresh_per_second=4)
    with ExitStack() as displays:
        yield _Bar(displays.enter_context(bar), displays)
