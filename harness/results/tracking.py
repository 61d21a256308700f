"""Mirrors Results in MLflow: one experiment per Study, one flat run per Cell."""

import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from harness.results.files import file_name
from harness.results.mlflow_store import import_mlflow, local_store
from harness.results.record import Result
from harness.results.workspace import Workspace

RESULT_ARTIFACT = "result.json"


@dataclass(frozen=True)
class Run:
    """What MLflow shows of a Result."""

    result: Result
    name: str
    params: dict[str, str]
    metrics: dict[str, float]
    series: dict[str, list[float]]  # one step per outer fold


class Tracker:
    """Every write can be repeated, so an interrupted one is mended by doing it again."""

    def __init__(self, workspace: Workspace, study: str, uri: str | None) -> None:
        self._mlflow = import_mlflow()
        self._workspace = workspace
        self.client = self._mlflow.MlflowClient(uri or local_store(workspace))
        # A server keeps artifacts itself; a bare database would put them in the current folder.
        served = uri is not None and uri.startswith(("http", "databricks"))
        artifacts = None if served else (workspace.root / "artifacts" / file_name(study)).as_uri()
        with workspace.lock("mlflow"):
            self.experiment_id = self._open_experiment(study, artifacts)

    def publish(self, runs: list[Run]) -> None:
        """Afterwards each Result has exactly one current run."""
        with self._workspace.lock("mlflow"):
            only = f"tags.cell_id = '{runs[0].result.cell.id}'" if len(runs) == 1 else ""
            existing: dict[str, list[Any]] = {}
            for found in self._search(only):
                existing.setdefault(found.data.tags.get("cell_id"), []).append(found)
            for run in runs:
                self._publish(run, existing.get(run.result.cell.id, []))

    def _open_experiment(self, study: str, artifacts: str | None) -> str:
        experiment = self.client.get_experiment_by_name(study)
        if experiment is None:
            return str(self.client.create_experiment(study, artifact_location=artifacts))
        if experiment.lifecycle_stage == "deleted":  # it would block its name
            self.client.restore_experiment(experiment.experiment_id)
        return str(experiment.experiment_id)

    def _search(self, condition: str) -> Iterator[Any]:
        token = None
        while True:
            page = self.client.search_runs([self.experiment_id], condition, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _publish(self, run: Run, existing: list[Any]) -> None:
        result = run.result
        identity = {"fingerprint": result.cell.fingerprint, "status": result.status}
        current = next((r for r in existing if identity.items() <= r.data.tags.items()), None)
        if current is None:
            versions = {f"version.{name}": v for name, v in result.cell.versions.items()}
            tags = {"cell_id": result.cell.id, "superseded": "false", **identity, **versions}
            current = self.client.create_run(
                self.experiment_id, _milliseconds(result), tags, run_name=run.name
            )
        if current.info.status == "RUNNING":
            self._write(current.info.run_id, run)
        else:
            # The difference from the tree can arrive after the Cell's own numbers.
            changed = {k: v for k, v in run.metrics.items() if current.data.metrics.get(k) != v}
            for key, value in changed.items():
                self.client.log_metric(current.info.run_id, key, value)
        for found in existing:
            superseded = str(found is not current).lower()
            if found.data.tags.get("superseded") != superseded:
                self.client.set_tag(found.info.run_id, "superseded", superseded)
            if found is not current and found.info.status == "RUNNING":
                self.client.set_terminated(found.info.run_id, "KILLED")

    def _write(self, run_id: str, run: Run) -> None:
        entities, result = self._mlflow.entities, run.result
        dataset, when = result.cell.dataset, _milliseconds(result)
        steps = [(key, 0, value) for key, value in run.metrics.items()]
        steps += [(key, *step) for key, values in run.series.items() for step in enumerate(values)]
        self.client.log_batch(
            run_id,
            metrics=[entities.Metric(_key(key), value, when, step) for key, step, value in steps],
            params=[entities.Param(_key(key), value[:6000]) for key, value in run.params.items()],
            tags=[entities.RunTag("mlflow.note.content", result.reason[:5000])]
            * bool(result.reason),
        )
        source = json.dumps({"tags": {"source": dataset.source, "credit": dataset.credit}})
        profile = json.dumps({"num_rows": dataset.n_rows, "num_features": dataset.n_features})
        logged = entities.Dataset(dataset.name[:500], dataset.hash, "code", source, profile=profile)
        self.client.log_inputs(run_id, [entities.DatasetInput(logged)])
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, RESULT_ARTIFACT).write_bytes(msgspec.json.encode(result))
            Path(folder, "config.yaml").write_bytes(msgspec.yaml.encode(result.cell.config))
            self.client.log_artifacts(run_id, folder)
        self.client.set_terminated(
            run_id, "FAILED" if result.status == "failed" else "FINISHED", when
        )


def _key(name: str) -> str:
    """One key that MLflow dislikes would reject the whole batch."""
    return re.sub(r"[^\w .-]", "_", name)[:250]


def _milliseconds(result: Result) -> int:
    return int(datetime.fromisoformat(result.finished).timestamp() * 1000)
