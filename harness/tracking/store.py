"""Opens MLflow: a tracking server, or the workspace's own SQLite store."""

import os
import re
from collections.abc import Iterator
from typing import Any

from harness.errors import InputError
from harness.results.secrets import HIDDEN
from harness.results.workspace import Workspace
from harness.tracking.failures import explained as explained
from harness.tracking.importing import import_mlflow
from harness.tracking.sqlite import local_store

_PAGE = 200  # runs; few enough for a busy server to answer within the timeout


def server_uri(given: str | None) -> str | None:
    """None stands for the workspace's own store."""
    uri = given or os.environ.get("MLFLOW_TRACKING_URI") or None
    if uri and not re.fullmatch(r"databricks|arn:\S+|(sqlite|file):/.+|[\w+-]+://\S+", uri):
        raise InputError(  # without the URI, since a password in it could not be told apart
            "The tracking URI must look like http://host:5000 or postgresql://host/database. "
            "Write a space as %20."
        )
    allows_files = os.environ.get("MLFLOW_ALLOW_FILE_STORE", "").lower() in ("true", "1")
    if uri and uri.startswith("file:") and not allows_files:
        raise InputError(
            "MLflow no longer opens a file: store. Leave the tracking URI out, and "
            "MLFLOW_TRACKING_URI too, to use the workspace's own, or give "
            "sqlite:///PATH/mlflow.db. To keep to an old store, set MLFLOW_ALLOW_FILE_STORE=true."
        )
    return uri


def study_uri(workspace: Workspace, study: str, given: str | None) -> str | None:
    """Like `server_uri`, but before the workspace's own store comes the study's last server."""
    return server_uri(given) or workspace.studies.remembered_server(study)


def open_client(workspace: Workspace, uri: str | None) -> Any:
    mlflow = import_mlflow()
    if uri and HIDDEN in uri:
        raise InputError("Its password is never stored. Give the URI in MLFLOW_TRACKING_URI.")
    if uri and uri.startswith(("postgresql", "mysql", "mssql")):
        import sqlalchemy

        # MLflow would try a database that is down for a hundred seconds.
        sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool).connect().close()
    return mlflow.MlflowClient(uri or local_store(workspace))


def search_runs(client: Any, experiment_id: str, condition: str = "") -> Iterator[Any]:
    """Every page of them, oldest first."""
    token = None
    while True:
        page = client.search_runs(
            [experiment_id],
            condition,
            max_results=_PAGE,
            order_by=["attributes.start_time ASC"],
            page_token=token,
        )
        yield from page
        if not (token := page.token):
            return
