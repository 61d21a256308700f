"""How far a launcher's jobs have come. They may be on other machines, so it goes through files."""

import time
from contextlib import suppress
from pathlib import Path

from harness.results.files import write_atomically
from harness.running.observer import Observer

_PAUSE_SECONDS = 2  # between a job's writes


def _path(folder: Path, job: int) -> Path:
    return folder / f"{job}.progress"


class JobProgress(Observer):
    """In a job: keeps its share of work done in a file."""

    def __init__(self, folder: Path, job: int) -> None:
        super().__init__()
        self._path, self._next_write = _path(folder, job), 0.0

    def progress(self, done: float, total: float) -> None:
        if done >= total or time.monotonic() >= self._next_write:
            self._next_write = time.monotonic() + _PAUSE_SECONDS
            with suppress(OSError):  # saving a fold reports a full disk
                write_atomically(self._path, str(done / total if total else 1).encode())


class SweepProgress:
    """In the command: adds up the jobs' shares, each weighted by its job's cost."""

    def __init__(self, folder: Path, costs: list[float]) -> None:
        self._folder, self._costs, self._shares = folder, costs, [0.0] * len(costs)
        self.total = sum(costs)

    def done(self) -> float:
        for job, share in enumerate(self._shares):
            if share < 1:
                with suppress(OSError):  # it has not begun
                    self._shares[job] = float(_path(self._folder, job).read_bytes())
        return sum(share * cost for share, cost in zip(self._shares, self._costs, strict=True))

    def remove_files(self) -> None:
        for job in range(len(self._costs)):
            _path(self._folder, job).unlink(missing_ok=True)
