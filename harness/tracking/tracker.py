"""Mirrors Results in MLflow: one experiment per Study, one flat run per Cell."""

import json
import math
import textwrap
import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import msgspec

from harness.results.files import encode, file_name
from harness.results.record import Result, StudyRecord
from harness.results.workspace import Workspace
from harness.tracking.attachments import DESCRIPTION, RESULT_ARTIFACT, Attachments
from harness.tracking.importing import import_mlflow
from harness.tracking.keys import key_for, plain
from harness.tracking.store import open_client, search_runs

# Without it the UI opens an experiment on its pages for language models, which are empty.
_AS_MODEL_TRAINING = {"mlflow.experimentKind": "custom_model_development"}
OLD_DATA_TAG = "superseded_data"  # its Cell's latest run, but of older data or an older method
_ADDITIONS = "additions"
_CONFLICTS = 3
_LONGEST_PARAM = 6000
_FEW = 20  # up to this many runs are looked up one by one, and more in one listing


@dataclass(frozen=True)
class Run:
    """What MLflow shows of a Result."""

    result: Result
    name: str
    params: dict[str, str]
    metrics: dict[str, float]
    series: dict[str, list[float]]  # one step per outer fold, or per permutation
    old_data: bool = False  # see `Comparison.is_superseded`
    additions: str = ""  # what a later command can add to the same Result, as "permutations=99"


class Tracker:
    """Every write can be repeated, so an interrupted one is mended by doing it again."""

    def __init__(self, workspace: Workspace, study: str, uri: str | None) -> None:
        self._mlflow = import_mlflow()
        self._workspace, self._study, self._is_shared = workspace, study, uri is not None
        self.client = open_client(workspace, uri)
        self.client.get_experiment_by_name(study)  # so that a server's fault shows at once
        # A server keeps artifacts itself; a bare database would put them in the current folder.
        self._is_served = uri is not None and uri.startswith(("http", "databricks", "arn:"))

    @cached_property
    def experiment_id(self) -> str:
        """For writing runs: the first use creates the experiment, or restores a deleted one."""
        if not (experiment := self.client.get_experiment_by_name(self._study)):
            try:
                self.client.create_experiment(self._study, self._new_folder(), _AS_MODEL_TRAINING)
            except self._mlflow.MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another workspace was first
                    raise
            experiment = self.client.get_experiment_by_name(self._study)
        if experiment.lifecycle_stage == "deleted":  # it would block its name
            self.client.restore_experiment(experiment.experiment_id)
        return str(experiment.experiment_id)

    def publish(self, runs: list[Run]) -> None:
        """Afterwards each Result has exactly one current run."""
        with self._workspace.lock("mlflow"):
            experiment_id = self.experiment_id
            existing: dict[str, list[Any]] = {}
            if len(runs) <= _FEW:
                existing = {run.result.cell.id: self._runs_of(run.result) for run in runs}
            else:
                for found in search_runs(self.client, experiment_id):
                    existing.setdefault(found.data.tags.get("cell_id"), []).append(found)
            for run in runs:
                self._publish_despite_others(run, existing.get(run.result.cell.id, []))

    def attach(self, study: StudyRecord, report_folder: Path) -> None:
        """Puts the Study's record and its report beside its runs. It revives no experiment."""
        with self._workspace.lock("mlflow"):
            experiment = self.client.get_experiment_by_name(self._study)
            if experiment and experiment.lifecycle_stage == "active":
                Attachments(self.client, experiment, self._workspace).put(study, report_folder)
            elif experiment:
                self._workspace.warn(
                    f"The experiment '{self._study}' is deleted in MLflow, so the report is not "
                    "attached to it. `python -m harness sync` would restore it."
                )

    def withdraw(self, study: StudyRecord) -> None:
        """Deletes the runs of the removed Cells, and the experiment once nothing is left of it.

        MLflow only hides what is deleted, until its owner runs `mlflow gc`.
        """
        with self._workspace.lock("mlflow"):
            experiment = self.client.get_experiment_by_name(self._study)
            if not experiment or experiment.lifecycle_stage != "active":
                return
            runs, removed = list(search_runs(self.client, self.experiment_id)), set(study.removed)
            gone = [run for run in runs if run.data.tags.get("cell_id") in removed]
            for run in gone:
                self.client.delete_run(run.info.run_id)
            if not study.cell_ids:
                Attachments(self.client, experiment, self._workspace).put_record(study)
                if len(gone) == len(runs):
                    self.client.delete_experiment(self.experiment_id)

    def rename(self, new_name: str) -> None:
        """If an experiment of that name is in use, the runs join it by being published anew."""
        with self._workspace.lock("mlflow"):
            experiment = self.client.get_experiment_by_name(self._study)
            if not experiment or experiment.lifecycle_stage != "active":
                return
            holder = self.client.get_experiment_by_name(new_name)
            if holder and holder.lifecycle_stage == "active":
                self._workspace.warn(
                    f"MLflow already has an experiment '{new_name}', so the Cells get new runs "
                    f"there. Notes and models stay with the deleted runs of '{self._study}'."
                )
                return
            if holder:  # even a deleted experiment holds on to its name, and cannot be renamed
                self.client.restore_experiment(holder.experiment_id)
                aside = f"{new_name} (removed, {holder.experiment_id})"
                self.client.rename_experiment(holder.experiment_id, aside)
                self.client.delete_experiment(holder.experiment_id)
            self.client.rename_experiment(experiment.experiment_id, new_name)

    def run_id(self, result: Result) -> str | None:
        """Of the Result's current run, or None if it is not published."""
        runs = _standing_for(result, self._runs_of(result))
        return str(runs[0].info.run_id) if runs else None

    def _new_folder(self) -> str | None:
        """For the artifacts. A renamed experiment keeps the folder of its old name."""
        if self._is_served:
            return None
        own = (self._workspace.root / "artifacts" / file_name(self._study)).as_uri()
        everything = self._mlflow.entities.ViewType.ALL
        taken = {each.artifact_location for each in self.client.search_experiments(everything)}
        folders = chain([own], (f"{own}.{number}" for number in count(2)))
        return next(folder for folder in folders if folder not in taken)

    def _runs_of(self, result: Result) -> list[Any]:
        condition = f"tags.cell_id = '{result.cell.id}'"
        return list(search_runs(self.client, self.experiment_id, condition))

    def _publish_despite_others(self, run: Run, existing: list[Any]) -> None:
        """Another workspace may write the same run meanwhile, or delete ours as its twin."""
        for _ in range(_CONFLICTS):
            try:
                return self._publish(run, existing)
            except self._mlflow.MlflowException as error:
                if error.error_code not in ("INVALID_PARAMETER_VALUE", "BAD_REQUEST"):
                    raise
            existing = self._runs_of(run.result)
        return self._publish(run, existing)

    def _publish(self, run: Run, existing: list[Any]) -> None:
        result = run.result
        if not _standing_for(result, existing):
            existing = [*existing, self._create(run, _under_other_names(result, existing))]
            if self._is_shared:  # no lock keeps another workspace from doing the same
                existing = self._runs_of(result)
        current, *twins = _standing_for(result, existing)
        if current.data.tags["status"] == result.status:
            self._update(current, run)
        renamed = _under_other_names(result, existing)
        for found in existing:
            if (found.data.tags.get(OLD_DATA_TAG) == "true") != (run.old_data and found is current):
                self._mark_data(found, run, is_old=run.old_data and found is current)
            run_id, superseded = (
                found.info.run_id,
                str(run.old_data or found is not current).lower(),
            )
            if found is not current and found.info.status == "RUNNING":
                self.client.set_terminated(run_id, "KILLED", found.info.start_time)
            if found in twins or (found in renamed and not self._has_models(found)):
                self.client.delete_run(run_id)
                continue
            for key, value in (("superseded", superseded), ("method", str(result.cell.method))):
                if found.data.tags.get(key) != value:
                    self.client.set_tag(run_id, key, value)

    def _has_models(self, found: Any) -> bool:
        outputs = self.client.get_run(found.info.run_id).outputs
        return bool(outputs and outputs.model_outputs)

    def _mark_data(self, found: Any, run: Run, is_old: bool) -> None:
        self.client.set_tag(found.info.run_id, OLD_DATA_TAG, str(is_old).lower())
        self.client.update_run(found.info.run_id, name=run.name)

    def _create(self, run: Run, forerunners: list[Any]) -> Any:
        """It takes over the notes and tags that people gave its forerunners."""
        cell, not_theirs = run.result.cell, ("mlflow.runName", OLD_DATA_TAG)
        tags = {k: v for x in forerunners for k, v in x.data.tags.items() if k not in not_theirs}
        tags |= {"cell_id": cell.id, "fingerprint": cell.fingerprint, "status": run.result.status}
        tags |= {"method": str(cell.method), "superseded": "false"}
        tags |= {f"version.{library}": version for library, version in cell.versions.items()}
        finished = int(datetime.fromisoformat(run.result.finished).timestamp() * 1000)
        started = finished - _milliseconds(run.result)
        return self.client.create_run(self.experiment_id, started, tags, run.name)

    def _update(self, found: Any, run: Run) -> None:
        described = found.data.tags.get(DESCRIPTION, "")
        failed_anew = run.result.status == "failed" and described != _description(run.result)
        if found.info.status in ("RUNNING", "KILLED") or failed_anew:
            self._write(found, run)
            return
        if run.name.startswith(f"{found.info.run_name} "):  # a later Cell had the same name
            self.client.update_run(found.info.run_id, name=run.name)
        if found.data.tags.get(_ADDITIONS, "") != run.additions:
            self._log_series(found, run)
            self._upload(found.info.run_id, run.result)
            self.client.set_tag(found.info.run_id, _ADDITIONS, run.additions)
        # The difference from the tree can arrive later. Seconds differ between workspaces.
        changed = [
            self._mlflow.entities.Metric(key_for(key), value, int(time.time() * 1000), 0)
            for key, value in run.metrics.items()
            if found.data.metrics.get(key_for(key)) != value and "seconds" not in key
        ]
        # MLflow deletes no metric, so one that an earlier release mixed up can only be blanked.
        mixed_up = {key for key, count in Counter(map(plain, run.metrics)).items() if count > 1}
        changed += [
            self._mlflow.entities.Metric(key, math.nan, int(time.time() * 1000), 0)
            for key in mixed_up - run.metrics.keys()
            if not math.isnan(found.data.metrics.get(key, math.nan))
        ]
        if changed:
            self.client.log_batch(found.info.run_id, changed, tags=self._true_names(run))
        folder = url2pathname(urlsplit(found.info.artifact_uri).path)
        if not self._is_shared and not Path(folder, RESULT_ARTIFACT).exists():
            self._upload(found.info.run_id, run.result)

    def _write(self, found: Any, run: Run) -> None:
        entities, result = self._mlflow.entities, run.result
        run_id, when, dataset = found.info.run_id, found.info.start_time, result.cell.dataset
        tags = {_ADDITIONS: run.additions, DESCRIPTION: _description(result)}
        params = {key_for(key): value[:_LONGEST_PARAM] for key, value in run.params.items()}
        self.client.log_batch(
            run_id,
            metrics=[
                entities.Metric(key_for(k), value, when, 0) for k, value in run.metrics.items()
            ],
            params=[entities.Param(k, v) for k, v in params.items() if k not in found.data.params],
            tags=[entities.RunTag(key, value) for key, value in tags.items() if value]
            + self._true_names(run),
        )
        self._log_series(found, run)
        source = json.dumps({"tags": {"source": dataset.source, "credit": dataset.credit}})
        profile = json.dumps({"num_rows": dataset.n_rows, "num_features": dataset.n_features})
        logged = entities.Dataset(dataset.name[:500], dataset.hash, "code", source, profile=profile)
        self.client.log_inputs(run_id, [entities.DatasetInput(logged)])
        self._upload(run_id, result)
        status = "FAILED" if result.status == "failed" else "FINISHED"
        self.client.set_terminated(run_id, status, when + _milliseconds(result))

    def _true_names(self, run: Run) -> list[Any]:
        """A metric whose key is not its name has a tag of that key, which holds the name."""
        changed = (name for name in run.metrics if key_for(name) != name)
        return [self._mlflow.entities.RunTag(key_for(name), name[:5000]) for name in changed]

    def _log_series(self, found: Any, run: Run) -> None:
        """With a fixed time, MLflow keeps a point that is logged twice only once."""
        points = [
            self._mlflow.entities.Metric(key_for(key), value, found.info.start_time, step)
            for key, values in run.series.items()
            for step, value in enumerate(values)
        ]
        if points:
            self.client.log_batch(found.info.run_id, points)

    def _upload(self, run_id: str, result: Result) -> None:
        with self._workspace.scratch() as folder:
            (folder / RESULT_ARTIFACT).write_bytes(encode(result))
            (folder / "config.yaml").write_bytes(msgspec.yaml.encode(result.cell.config))
            self.client.log_artifacts(run_id, str(folder))


def _standing_for(result: Result, runs: list[Any]) -> list[Any]:
    """Those of a Cell's runs that hold this Result, oldest first.

    A failure gives way to a success with the same code, which another workspace may have had.
    """
    renamed = _under_other_names(result, runs)
    alike = [run for run in _of_same_code(result, runs) if run not in renamed]
    for status in ("ok", result.status):
        if found := [run for run in alike if run.data.tags.get("status") == status]:
            return found
    return []


def _of_same_code(result: Result, runs: list[Any]) -> list[Any]:
    return [run for run in runs if run.data.tags.get("fingerprint") == result.cell.fingerprint]


def _under_other_names(result: Result, runs: list[Any]) -> list[Any]:
    """A run's params and its dataset cannot be changed, so renamed data takes a new run."""
    name = result.cell.dataset.name
    return [
        run
        for run in _of_same_code(result, runs)
        if run.data.tags.get("status") == result.status
        and run.data.params.get("dataset", name) not in (name, name[:_LONGEST_PARAM])
    ]


def _milliseconds(result: Result) -> int:
    """The computing time of all folds together, which MLflow is to show as the run's Duration."""
    seconds = sum(f.search_seconds + f.fit_seconds + f.predict_seconds for f in result.folds)
    return round(seconds * 1000)


def _description(result: Result) -> str:
    """The reason as a code block of Markdown, so that the names in it stay text."""
    lines = textwrap.wrap(result.reason, 72, max_lines=60, break_on_hyphens=False)
    return "\n".join(f"    {line}" for line in lines)
