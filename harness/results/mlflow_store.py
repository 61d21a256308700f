"""Opens MLflow: a tracking server, or the workspace's own SQLite store."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harness.errors import InputError
from harness.locations import cache_dir
from harness.results.files import write_atomically
from harness.results.secrets import HIDDEN, redact
from harness.results.workspace import Workspace

QUIET_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # it would show a password
}
# By itself MLflow keeps trying a server that is down for minutes.
_IMPATIENT_DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "PGCONNECT_TIMEOUT": "10",
}
_PAGE = 200  # runs; few enough for a busy server to answer within the timeout
# Where MLflow stores absolute paths.
_LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def import_mlflow() -> Any:
    """Late, since it takes seconds, and with telemetry off unless the user chose otherwise."""
    for name, value in (QUIET_DEFAULTS | _IMPATIENT_DEFAULTS).items():
        os.environ.setdefault(name, value)
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.CRITICAL)  # it also raises what it logs
    return mlflow


def server_uri(given: str | None) -> str | None:
    """None stands for the workspace's own store."""
    uri = given or os.environ.get("MLFLOW_TRACKING_URI") or None
    if uri and not re.fullmatch(r"databricks|arn:\S+|(sqlite|file):/.+|[\w+-]+://\S+", uri):
        raise InputError(  # without the URI, since a password in it could not be told apart
            "The tracking URI must look like http://host:5000 or postgresql://host/database. "
            "Write a space as %20."
        )
    return uri


def study_uri(workspace: Workspace, study: str, given: str | None) -> str | None:
    """Like `server_uri`, but before the workspace's own store comes the study's last server."""
    return server_uri(given) or workspace.remembered_server(study)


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


def explained(error: Exception, uri: str | None) -> str:
    """MLflow's error in one line without secrets, which libraries quote whole and in pieces."""
    text = redact(str(error).strip().partition("\n")[0] or type(error).__name__)
    password = re.search(r"://[^/:]*:(.*)@", uri or "")
    secrets = re.split(r"[/@?#:]", password[1]) if password else []
    secrets += [os.environ.get(f"MLFLOW_TRACKING_{name}", "") for name in ("PASSWORD", "TOKEN")]
    for secret in filter(None, secrets):
        text = text.replace(secret, HIDDEN)
    if "Connection refused" in text or "timed out" in text or "timeout exception" in text:
        return "it does not answer"
    return text[:300].rstrip(".")


def local_store(workspace: Workspace) -> str:
    """The URI of the workspace's store, which is created, or told of a move, if need be."""
    path = workspace.root / "mlflow.db"
    # MLflow's own creation survives neither a second process nor an interrupt.
    with workspace.lock("store"):
        if not path.exists() or not path.stat().st_size:
            path.with_name("mlflow.db-journal").unlink(missing_ok=True)  # of a deleted store
            write_atomically(path, _empty_store(workspace))
        try:
            _point_at(path, (workspace.root / "artifacts").as_uri() + "/")
        except sqlite3.OperationalError as error:
            raise InputError(f"Cannot use {path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} is damaged. Delete it, and `sync` rebuilds it.") from error
    return _sqlite_uri(path)


def _point_at(store: Path, artifacts: str) -> None:
    """The location of MLflow's experiment 0 records where the artifacts were last."""
    with closing(sqlite3.connect(store, timeout=60)) as database, database:
        query = "SELECT artifact_location FROM experiments WHERE experiment_id = 0"
        old = database.execute(query).fetchone()[0].removesuffix("0")
        for table, column in _LOCATIONS if old != artifacts else ():
            database.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE substr({column}, 1, length(:old)) = :old",
                {"old": old, "new": artifacts},
            )


def _sqlite_uri(path: Path) -> str:
    # Unescaped, a ? or % in the path would open another database.
    return "sqlite:///" + "".join(quote(c) if c in "?%#" else c for c in path.as_posix())


def _empty_store(workspace: Workspace) -> bytes:
    """A new store's content. It is cached, since MLflow takes seconds to run its migrations."""
    cached = cache_dir() / f"empty-mlflow-{version('mlflow')}.db"
    with suppress(OSError):
        return cached.read_bytes()
    import_mlflow()
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with workspace.scratch() as folder:
        SqlAlchemyStore(_sqlite_uri(folder / "mlflow.db"), "mlflow-artifacts:/").engine.dispose()
        content = (folder / "mlflow.db").read_bytes()
    with suppress(OSError):  # a read-only cache only costs time
        write_atomically(cached, content)
    return content
