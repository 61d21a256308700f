"""MLflow's side of a saved model: its folder, its place beside a run, and its URIs."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scipy import sparse

from harness.errors import InputError
from harness.results.cell_names import axes_label
from harness.results.record import Result
from harness.results.secrets import redact
from harness.results.workspace import Workspace
from harness.tracking.failures import explained
from harness.tracking.importing import import_mlflow
from harness.tracking.store import open_client
from harness.tracking.tracker import Tracker

_VERSIONS_TAG = "mlflow.modelVersions"  # without it, a model's page says "Not registered"


def write_model(
    model: Any,
    folder: Path,
    *,
    output_type: str,
    example: Any,
    trusted_types: list[str],
    requirements: list[str],
    code: list[Path],
    metadata: dict[str, Any],
) -> None:
    """`example` is a sparse matrix, or a frame with the columns that the model needs."""
    mlflow = import_mlflow()
    from mlflow.types.schema import AnyType, ColSpec, Schema, TensorSpec

    if sparse.issparse(example):
        specs = [TensorSpec(example.dtype, (-1, example.shape[1]))]
    else:  # MLflow would take no integers for a `double`, and no codes or NaN for a `string`
        specs = [ColSpec(AnyType(), name) for name in example.columns]
    output = Schema([ColSpec(output_type, "prediction")])
    mlflow.sklearn.save_model(
        model,
        str(folder),
        serialization_format="skops",
        skops_trusted_types=trusted_types,
        signature=mlflow.models.ModelSignature(Schema(specs), output),
        input_example=example,
        pip_requirements=requirements,
        code_paths=list(map(str, code)),
        metadata=metadata,
    )


class ModelLog:
    """The models of one Study in a tracking store. `uri` None is the workspace's own."""

    def __init__(self, workspace: Workspace, study: str, uri: str | None) -> None:
        self._tracker = Tracker(workspace, study, uri)
        self._client = self._tracker.client

    def log(
        self, folder: Path, result: Result, params: dict[str, str], metrics: dict[str, float]
    ) -> str:
        """Logs the model as an output of the Result's run, and returns its id."""
        client, entities = self._client, import_mlflow().entities
        run_id = self._tracker.run_id(result)
        if run_id is None:
            raise InputError("the Cell has no run there")
        tags = {"cell_id": result.cell.id}
        # MLflow bars some characters from a model's name, and it must fit in a URI.
        name = re.sub(
            r"[\s/:.%\"'?#]+", "-", f"{result.cell.dataset.name} {axes_label(result.cell)}"
        )
        model_id = client.create_logged_model(
            self._tracker.experiment_id, name[-200:], run_id, tags, params
        ).model_id
        with _as_default_store(client.tracking_uri):
            client.log_model_artifacts(model_id, str(folder))
        step = len(client.get_run(run_id).outputs.model_outputs)
        client.log_outputs(run_id, [entities.LoggedModelOutput(model_id, step)])
        now = int(time.time() * 1000)
        client.log_batch(
            run_id, [entities.Metric(*item, now, step, model_id) for item in metrics.items()]
        )
        client.finalize_logged_model(model_id, "READY")
        return str(model_id)

    def register(self, model_id: str, name: str) -> str:
        """Makes a logged model the next version of `name`, and returns that version's URI."""
        client = self._client
        try:
            client.create_registered_model(name)
        except import_mlflow().MlflowException as error:
            if error.error_code not in ("RESOURCE_ALREADY_EXISTS", "ALREADY_EXISTS"):
                raise
        logged = client.get_logged_model(model_id)
        with _as_default_store(client.tracking_uri):
            made = client.create_model_version(
                name, f"models:/{model_id}", logged.source_run_id, model_id=model_id
            )
        versions = json.loads(logged.tags.get(_VERSIONS_TAG, "[]"))
        versions.append({"name": name, "version": made.version})
        client.set_logged_model_tags(model_id, {_VERSIONS_TAG: json.dumps(versions)})
        return f"models:/{name}/{made.version}"


def download_model(model_uri: str, workspace: Workspace, uri: str | None, folder: Path) -> Path:
    """Copies the model at an MLflow URI into `folder`, and returns where it then is."""
    needs_store = model_uri.startswith(("models:", "runs:"))
    if needs_store and uri is None and not (workspace.root / "mlflow.db").exists():
        raise InputError(
            f"There is no MLflow store in {workspace.root} to look up {model_uri} in. Give "
            "--workspace or --tracking-uri."
        )
    mlflow = import_mlflow()
    try:
        store, source = uri, model_uri
        if needs_store:
            client = open_client(workspace, uri)
            store, source = client.tracking_uri, _latest_of_run(client, model_uri)
        with _as_default_store(store):
            return Path(mlflow.artifacts.download_artifacts(source, dst_path=str(folder)))
    except Exception as error:  # each kind of store has errors of its own
        raise InputError(f"Cannot get {redact(model_uri)}: {explained(error, uri)}.") from error


def _latest_of_run(client: Any, model_uri: str) -> str:
    """`runs:/RUN/model` means the run's latest model, whatever its name. Other URIs stay."""
    if found := re.fullmatch(r"runs:/+(\w+)/model/?", model_uri):
        outputs = client.get_run(found[1]).outputs
        if outputs and outputs.model_outputs:
            return f"models:/{max(outputs.model_outputs, key=lambda each: each.step).model_id}"
    return model_uri


@contextmanager
def _as_default_store(uri: str | None) -> Iterator[None]:
    """Some of a client's calls open MLflow's default store, which is a new file in this folder."""
    name = "MLFLOW_TRACKING_URI"
    before = os.environ.get(name)
    if uri:
        os.environ[name] = uri
    try:
        yield
    finally:
        os.environ.pop(name, None)
        os.environ.update({} if before is None else {name: before})
