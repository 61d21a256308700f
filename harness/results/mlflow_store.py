"""Opens MLflow: a tracking server, or the workspace's own SQLite store."""

import logging
import os
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harness.locations import cache_dir
from harness.results.files import write_atomically
from harness.results.workspace import Workspace

QUIET_DEFAULTS = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_DISABLE_AGENT_HINT": "1"}


def import_mlflow() -> Any:
    """Late, since it takes seconds, and with telemetry off unless the user chose otherwise."""
    for name, value in QUIET_DEFAULTS.items():
        os.environ.setdefault(name, value)
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    return mlflow


def server_uri(given: str | None) -> str | None:
    """None stands for the workspace's own store."""
    return given or os.environ.get("MLFLOW_TRACKING_URI") or None


def local_store(workspace: Workspace) -> str:
    """The URI of the workspace's store, which is created if need be."""
    path = workspace.root / "mlflow.db"
    # MLflow's own creation survives neither a second process nor an interrupt.
    with workspace.lock("mlflow"):
        if not path.exists():
            write_atomically(path, _empty_store())
    return _sqlite_uri(path)


def _sqlite_uri(path: Path) -> str:
    # Unescaped, a ? or % in the path would open another database.
    return "sqlite:///" + "".join(quote(c) if c in "?%#" else c for c in path.as_posix())


def _empty_store() -> bytes:
    """A new store's content. It is cached, since MLflow takes seconds to run its migrations."""
    cached = cache_dir() / f"empty-mlflow-{version('mlflow')}.db"
    if cached.exists():
        return cached.read_bytes()
    import_mlflow()
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "mlflow.db"
        SqlAlchemyStore(_sqlite_uri(path), "mlflow-artifacts:/").engine.dispose()
        content = path.read_bytes()
    with suppress(OSError):  # a read-only cache only costs time
        write_atomically(cached, content)
    return content
