"""Publishes to MLflow from one background thread, so that computing never waits for it."""

import queue
import threading
import time
from collections.abc import Callable

from harness.results.record import ReadingOptions, Result, StudyRecord
from harness.results.secrets import redact
from harness.results.workspace import Workspace
from harness.tracking.failures import explained, lasting_fault
from harness.tracking.tracker import Tracker
from harness.tracking.view import as_runs

_PAUSE_SECONDS = 30  # after a failure, so that a dead server costs one wait and not one per Cell
_QUIET_SECONDS = 2  # importing MLflow takes a core, so a short run gives its answer first


class Publisher:
    """Results are saved before they come here, so a failure costs one warning and nothing else."""

    def __init__(self, workspace: Workspace, uri: str | None, studies: list[str]) -> None:
        self._workspace, self._uri = workspace, uri
        self._queue = queue.SimpleQueue[tuple[str, Callable[[Tracker], None]] | None]()
        self._failed_at: float | None = None
        self._is_wanted = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        for study in studies:  # opening a store takes seconds, which the computing can hide
            self._queue.put((study, lambda tracker: None))

    def publish(self, study: str, results: list[Result], reading_options: ReadingOptions) -> None:
        self._queue.put((study, lambda tracker: tracker.publish(as_runs(results, reading_options))))

    def mirror(self, study: StudyRecord, results: list[Result]) -> None:
        """Gives each of its Results a run, and deletes the runs of the Cells that it lost."""
        self._is_wanted.set()
        if study.cell_ids:
            self.publish(study.name, results, study.reading_options)
        if study.removed:
            self._queue.put((study.name, lambda tracker: tracker.withdraw(study)))

    def rename(self, old: str, new: str) -> None:
        self._queue.put((old, lambda tracker: tracker.rename(new)))

    def attach(self, study: StudyRecord) -> None:
        """Attaches the Study's report as it is in the workspace."""
        folder = self._workspace.report_folder(study.name)
        if study.cell_ids:
            self._queue.put((study.name, lambda tracker: tracker.attach(study, folder)))

    def finish(self) -> bool:
        """Waits for all that is queued. True if none of it failed."""
        self._is_wanted.set()
        self._queue.put(None)
        self._thread.join()
        return self._failed_at is None

    def _serve(self) -> None:
        trackers: dict[str, Tracker] = {}
        self._is_wanted.wait(_QUIET_SECONDS)
        while item := self._queue.get():
            study, write = item
            if self._failed_at and time.monotonic() < self._failed_at + _PAUSE_SECONDS:
                continue
            try:
                if study not in trackers:
                    trackers[study] = Tracker(self._workspace, study, self._uri)
                write(trackers[study])
            except Exception as error:
                if self._failed_at is None:
                    self._warn(error)
                self._failed_at = time.monotonic()
                trackers.clear()

    def _warn(self, error: Exception) -> None:
        where = f" at {redact(self._uri)}" if self._uri else ""
        again = ": `python -m harness sync` or the next run publishes them"
        self._workspace.warn(
            f"Could not publish to MLflow{where}: {explained(error, self._uri)}. "
            f"No result is lost{'' if lasting_fault(error) else again}."
        )
