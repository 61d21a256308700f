"""What the command and the Python API show on stderr while they work."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta

from rich import progress as columns

from harness.console import LOG_SECONDS, complain, err, note, working
from harness.errors import WARNING
from harness.evaluation.cell import Cell
from harness.results.record import Result
from harness.running.forecast.estimate import Forecast, Work, in_background
from harness.running.forecast.work import whole_fold_work
from harness.running.observer import Observer
from harness.solvers.compilation import COMPILING, is_compiled
from harness.tuning.tuner import Tuner

_NOTEBOOK_SECONDS = 2
_EARLY_SHARE, _EARLY_SECONDS = 0.25, 45  # until then, start-up and compiling distort the time left

Answer = Callable[[list[Result], int], None]  # see `Observer.concluding`


class _Bar(Observer):
    """A moving bar on a terminal, and a line now and then anywhere else."""

    def __init__(self, displays: ExitStack, in_notebook: bool = False) -> None:
        super().__init__()
        self._displays, self._in_notebook, self._printed = displays, in_notebook, time.monotonic()
        self._bar = columns.Progress(
            columns.TextColumn("Cross-validating"),
            columns.BarColumn(bar_width=24),
            columns.TextColumn("{task.description}"),
            console=err,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("", total=1, visible=False)
        self._is_live = err.is_terminal and not in_notebook  # rich would want widgets there
        if self._is_live:
            displays.enter_context(self._bar)

    def progress(self, done: float, total: float) -> None:
        share = round(done / total, 9) if total else 1
        text = progress_text(share, self._bar.tasks[0].elapsed or 0.0)
        self._bar.update(self._task, completed=share, description=text, visible=True)
        pause = _NOTEBOOK_SECONDS if self._in_notebook else LOG_SECONDS
        if not self._is_live and time.monotonic() > self._printed + pause:
            self._printed, line = time.monotonic(), f"Cross-validating {text}"
            print(line, end="\r" if self._in_notebook else "\n", file=sys.stderr, flush=True)


class _CommandBar(_Bar):
    def __init__(self, displays: ExitStack, answer: Answer | None, fitted: Cell | None) -> None:
        super().__init__(displays)
        self._answer, self._fitted, self._is_over = answer, fitted, False

    def foresee(self, work: Work, workers: int) -> Future[Forecast | None]:
        if fitted := self._fitted:
            work = work | {fitted: work.get(fitted, 0) + whole_fold_work(fitted)}
        coming = in_background(work, workers)
        coming.add_done_callback(lambda _: self._say(coming.result()))
        return coming

    def _say(self, forecast: Forecast | None) -> None:
        if forecast and not self._is_over and (text := forecast.text()):
            err.print(text)

    def trouble(self, text: str) -> None:
        (note if text.startswith(WARNING) else complain)(text)

    def concluding(self, results: list[Result], n_resumed: int) -> None:
        self._is_over = True
        self._displays.close()
        if self._answer:
            with suppress(BrokenPipeError):  # as with `| head`. The report is still written.
                self._answer(results, n_resumed)
        self._displays.enter_context(working("Writing the report and MLflow's runs"))


def progress_text(share: float, elapsed: float) -> str:
    """A long run gets more digits, so that two lines of its log always differ."""
    left = elapsed * (1 - share) / share if share else 0.0
    digits = min(max(math.ceil(math.log10((elapsed + left + 1) / (100 * LOG_SECONDS))), 0), 4)
    text = f"{share:.{digits}%}, {timedelta(seconds=round(elapsed))} elapsed"
    if left < 1 or (share < _EARLY_SHARE and elapsed < _EARLY_SECONDS):
        return text
    return f"{text}, {timedelta(seconds=round(min(left, 1e9)))} left"


@contextmanager
def progress_bar(answer: Answer | None = None, fitted: Cell | None = None) -> Iterator[Observer]:
    """For a command, which says at once what goes wrong, and its answer once that is known.

    `fitted` is a Cell that it will go on to fit on all rows.
    """
    with ExitStack() as displays:
        yield _CommandBar(displays, answer, fitted)


@contextmanager
def watched_progress() -> Iterator[Observer]:
    """For the Python API, which shows progress only where somebody watches."""
    in_notebook = "ipykernel" in sys.modules
    with ExitStack() as displays:
        yield _Bar(displays, in_notebook) if in_notebook or err.is_terminal else Observer()


def announce_compiling(tuners: Iterable[Tuner]) -> None:
    if any(tuner.needs_solver for tuner in tuners) and not is_compiled():
        print(f"svm-harness: {COMPILING}", file=sys.stderr)
