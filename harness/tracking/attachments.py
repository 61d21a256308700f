"""What belongs to a Study and to none of its runs: its record and its report.

They lie in the experiment's artifact folder, so that every run is a Cell.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness.results.files import Damaged, decode, encode
from harness.results.record import StudyRecord
from harness.results.studies import merged
from harness.results.workspace import Workspace

RESULT_ARTIFACT = "result.json"
# On the experiment: when its Study was last attached, in UTC. It marks an experiment as ours.
PUBLISHED_TAG = "svm_harness_published"
DESCRIPTION = "mlflow.note.content"  # the tag that the UI shows as Markdown
_STUDY_ARTIFACT = "study.json"
_PROXY = "mlflow-artifacts:"


def repository(client: Any, artifact_uri: str) -> Any:
    """From inside MLflow, whose public API can upload only to a run or a model."""
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    return get_artifact_repository(artifact_uri, tracking_uri=client.tracking_uri)


def download(source: Any, name: str, workspace: Workspace) -> bytes | None:
    """None if there is no such artifact. MLflow raises the same when the download fails."""
    from mlflow import MlflowException

    try:
        with workspace.scratch() as folder:
            return Path(source.download_artifacts(name, str(folder))).read_bytes()
    except MlflowException:
        if any(each.path == name for each in source.list_artifacts()):
            raise
        return None


class Attachments:
    def __init__(self, client: Any, experiment: Any, workspace: Workspace) -> None:
        self._client, self._experiment, self._workspace = client, experiment, workspace
        self._repository = repository(client, experiment.artifact_location)

    def study(self) -> StudyRecord:
        """The Cells and commands of every workspace that has published here."""
        if content := download(self._repository, _STUDY_ARTIFACT, self._workspace):
            with suppress(Damaged):
                return decode(content, StudyRecord, f"MLflow's {_STUDY_ARTIFACT}")
        return StudyRecord(name=self._experiment.name)

    def put_record(self, study: StudyRecord) -> None:
        with self._workspace.scratch() as folder:
            (folder / _STUDY_ARTIFACT).write_bytes(encode(merged(self.study(), study)))
            self._repository.log_artifacts(str(folder))

    def put(self, study: StudyRecord, report_folder: Path) -> None:
        self.put_record(study)
        self._tag(PUBLISHED_TAG, time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime()))
        with self._workspace.lock("reports"):
            if (report_folder / "report.html").exists():
                self._repository.log_artifacts(str(report_folder), "report")
                self._link()

    def _link(self) -> None:
        """Adds a line to the experiment's description, and keeps what people wrote there."""
        location = self._experiment.artifact_location
        # `ui` serves the workspace's artifacts as a server does its own.
        own = (self._workspace.root / "artifacts").as_uri()
        if location.startswith((_PROXY, own)):
            folder = location.removeprefix(_PROXY).removeprefix(own).strip("/")
            line = f"[Report](ajax-api/2.0/mlflow-artifacts/artifacts/{folder}/report/report.html)"
        else:
            line = f"Report: `{location}/report/report.html`"
        tags = self._client.get_experiment(self._experiment.experiment_id).tags
        if line not in (description := tags.get(DESCRIPTION, "")):
            self._tag(DESCRIPTION, f"{description}\n\n{line}".strip())

    def _tag(self, key: str, value: str) -> None:
        self._client.set_experiment_tag(self._experiment.experiment_id, key, value)
