"""Reads a Study back from MLflow alone."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from harness.errors import InputError, unknown
from harness.results.files import Damaged, NewerFormat, decode
from harness.results.record import Result, StudyRecord
from harness.results.secrets import redact
from harness.results.studies import merged
from harness.results.workspace import Workspace, is_whole
from harness.tracking.attachments import (
    PUBLISHED_TAG,
    RESULT_ARTIFACT,
    Attachments,
    download,
    repository,
)
from harness.tracking.failures import explained
from harness.tracking.store import open_client, search_runs
from harness.tracking.tracker import OLD_DATA_TAG

_DOWNLOADS_AT_ONCE = 4


def fetch_study(
    workspace: Workspace, name: str | None, uri: str
) -> tuple[StudyRecord, list[Result]]:
    """Without a name: the Study last run in the workspace, else the one last published."""
    try:
        client = open_client(workspace, uri)
        experiment = _experiment(client, name, workspace.studies.last_name())
        runs = {  # of two current runs of a Cell, the later one
            run.data.tags["cell_id"]: run
            for run in search_runs(client, experiment.experiment_id)
            if run.data.tags.get("superseded") == "false"
            or run.data.tags.get(OLD_DATA_TAG) == "true"
            if "cell_id" in run.data.tags and run.info.status in ("FINISHED", "FAILED")
        }
        recorded = Attachments(client, experiment, workspace).study()
        found = StudyRecord(
            name=experiment.name, cell_ids=list(runs), reading_options=recorded.reading_options
        )
        study = merged(recorded, found)
        ordered = [runs[cell_id] for cell_id in study.cell_ids if cell_id in runs]
        with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as threads:
            fetched = threads.map(lambda run: _result(client, run, workspace), ordered)
            results = [result for result in fetched if result]
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Cannot read from MLflow at {redact(uri)}: {explained(error, uri)}."
        ) from error
    if not results:
        raise InputError(f"The study '{study.name}' has no finished run at {redact(uri)}.")
    return study, results


def _experiment(client: Any, name: str | None, last_run: str | None) -> Any:
    named = client.get_experiment_by_name(name or last_run) if name or last_run else None
    if named and named.lifecycle_stage == "active":
        return named
    ours = client.search_experiments(filter_string=f"tags.{PUBLISHED_TAG} LIKE '%'")
    if not ours:
        raise InputError(
            f"MLflow at {redact(client.tracking_uri)} has no finished study"
            + (f" '{name}'." if name else ". Name one that is under way with --study.")
        )
    if name:
        raise unknown("study", name, (each.name for each in ours))
    return max(ours, key=lambda each: each.tags[PUBLISHED_TAG])


def _result(client: Any, run: Any, workspace: Workspace) -> Result | None:
    """One bad record is named and left out. A server that stops answering is an error."""
    origin = f"The record of run {run.info.run_id} ({run.info.run_name})"
    content = download(repository(client, run.info.artifact_uri), RESULT_ARTIFACT, workspace)
    try:
        if content is None:
            raise Damaged(f"{origin} is missing.")
        result = decode(content, Result, origin)
        if not is_whole(result, run.data.tags["cell_id"]):
            raise Damaged(f"{origin} is incomplete or belongs to another Cell.")
    except (Damaged, NewerFormat) as error:
        workspace.warn(f"{error} The report leaves it out.")
        return None
    return result
