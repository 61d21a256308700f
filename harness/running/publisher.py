"""Publishes to MLflow from one background thread, so that computing never waits for it."""

import queue
import threading

from harness.results.record import Result
from harness.results.secrets import redact
from harness.results.tracking import Tracker
from harness.results.workspace import Workspace
from harness.running.runs import as_runs


class Publisher:
    """Results are saved before they come here, so a failure costs one warning and nothing else."""

    def __init__(self, workspace: Workspace, uri: str | None, studies: list[str]) -> None:
        self._workspace, self._uri = workspace, uri
        self._queue = queue.SimpleQueue[tuple[str, list[Result]] | None]()
        self._succeeded = False
        self._thread = threading.Thread(target=self._serve, args=(studies,), daemon=True)
        self._thread.start()

    def publish(self, study: str, results: list[Result]) -> None:
        self._queue.put((study, results))

    def finish(self) -> bool:
        """Waits for all that is queued. True if all of it was published."""
        self._queue.put(None)
        self._thread.join()
        return self._succeeded

    def _serve(self, studies: list[str]) -> None:
        try:
            trackers = {study: Tracker(self._workspace, study, self._uri) for study in studies}
            while item := self._queue.get():
                trackers[item[0]].publish(as_runs(item[1]))
            self._succeeded = True
        except Exception as error:
            self._workspace.warn(
                redact(f"Could not publish to MLflow: {error}")
                + "\nThe results are saved. `python -m harness sync` publishes them."
            )
