"""What the Python API shows while it works, on stderr."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from harness.evaluation.nested import Tuning
from harness.running.execution import Observer
from harness.solvers.compilation import COMPILING, is_compiled


def announce_compiling(tunings: Iterable[Tuning]) -> None:
    if any(tuning.needs_solver for tuning in tunings) and not is_compiled():
        print(f"svm-harness: {COMPILING}", file=sys.stderr)


class _Bar(Observer):
    def __init__(self, bar: tqdm) -> None:
        self._bar = bar

    def progress(self, done: float, total: float) -> None:
        self._bar.total = total
        self._bar.update(min(done, total) - self._bar.n)


@contextmanager
def progress_bar() -> Iterator[Observer]:
    """Only where somebody watches. Unlike the command's bar, this one needs no notebook widgets."""
    is_watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    layout = "Cross-validating {percentage:3.0f}% {bar:24} {elapsed} elapsed, {remaining} left"
    with tqdm(total=1, bar_format=layout, delay=2, leave=False, disable=not is_watched) as bar:
        yield _Bar(bar) if is_watched else Observer()
