"""What the command and the Python API show on stderr while they work."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta

from rich import progress as columns

from harness.analysis.labels import cell_label
from harness.console import complain, err, note
from harness.errors import WARNING
from harness.evaluation.tuning import Tuning
from harness.results.record import Result
from harness.solvers.compilation import COMPILING, is_compiled

_LOG_SECONDS = 25  # between the lines of a log
_NOTEBOOK_SECONDS = 2

Answer = Callable[[list[Result], int], None]  # see `Observer.concluding`


class Observer:
    """Hears how a run goes. This one shows nothing."""

    def __init__(self) -> None:
        self.troubles: list[str] = []

    def progress(self, done: float, total: float) -> None:
        """Work in arbitrary units, roughly proportional to time."""

    def trouble(self, text: str) -> None:
        self.troubles.append(text)

    def ended(self, result: Result) -> None:
        """A Cell was just computed."""
        if result.status == "failed":
            self.trouble(f"{cell_label(result.cell)} failed. {result.reason}")

    def concluding(self, results: list[Result], n_resumed: int) -> None:
        """All of a Plan's Cells have ended. The reports and MLflow's runs come next."""


class _Bar(Observer):
    """A moving bar on a terminal, and a line now and then anywhere else."""

    def __init__(self, displays: ExitStack, in_notebook: bool = False) -> None:
        super().__init__()
        self._displays, self._in_notebook, self._printed = displays, in_notebook, time.monotonic()
        self._bar = columns.Progress(
            columns.TextColumn("Cross-validating"),
            columns.BarColumn(bar_width=24),
            columns.TaskProgressColumn(),
            columns.TimeElapsedColumn(),
            columns.TextColumn("elapsed,"),
            columns.TimeRemainingColumn(),
            columns.TextColumn("left"),
            console=err,
            speed_estimate_period=600,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("", total=1, visible=False)
        self._is_live = err.is_terminal and not in_notebook  # rich would want widgets there
        if self._is_live:
            displays.enter_context(self._bar)

    def progress(self, done: float, total: float) -> None:
        share = round(done / total, 9) if total else 1
        self._bar.update(self._task, completed=share, visible=True)
        pause = _NOTEBOOK_SECONDS if self._in_notebook else _LOG_SECONDS
        if not self._is_live and time.monotonic() > self._printed + pause:
            self._printed, task = time.monotonic(), self._bar.tasks[0]
            line = f"Cross-validating {share:.0%}, {_clock(task.elapsed)} elapsed"
            line += f", {_clock(task.time_remaining)} left" if task.time_remaining else ""
            print(line, end="\r" if self._in_notebook else "\n", file=sys.stderr, flush=True)


class _CommandBar(_Bar):
    def __init__(self, displays: ExitStack, answer: Answer | None) -> None:
        super().__init__(displays)
        self._answer = answer

    def trouble(self, text: str) -> None:
        (note if text.startswith(WARNING) else complain)(text)

    def concluding(self, results: list[Result], n_resumed: int) -> None:
        self._displays.close()
        if self._answer:
            with suppress(BrokenPipeError):  # as with `| head`. The report is still written.
                self._answer(results, n_resumed)
        self._displays.enter_context(err.status("Writing the report and MLflow's runs"))


def _clock(seconds: float | None) -> timedelta:
    return timedelta(seconds=round(seconds or 0))


@contextmanager
def progress_bar(answer: Answer | None = None) -> Iterator[Observer]:
    """For a command, which says at once what goes wrong, and its answer once that is known."""
    with ExitStack() as displays:
        yield _CommandBar(displays, answer)


@contextmanager
def watched_progress() -> Iterator[Observer]:
    """For the Python API, which shows progress only where somebody watches."""
    in_notebook = "ipykernel" in sys.modules
    with ExitStack() as displays:
        yield _Bar(displays, in_notebook) if in_notebook or err.is_terminal else Observer()


def announce_compiling(tunings: Iterable[Tuning]) -> None:
    if any(tuning.needs_solver for tuning in tunings) and not is_compiled():
        print(f"svm-harness: {COMPILING}", file=sys.stderr)
