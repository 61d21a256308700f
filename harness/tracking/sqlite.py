"""The workspace's own MLflow store, kept usable through interrupts, moves and upgrades."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from importlib.metadata import version
from itertools import product
from pathlib import Path
from urllib.parse import quote, unquote

from harness.errors import InputError
from harness.locations import cache_dir
from harness.results.files import write_atomically
from harness.results.workspace import Workspace
from harness.tracking.importing import QUIET_DEFAULTS, import_mlflow


def local_store(workspace: Workspace) -> str:
    """The store's URI. It is created, upgraded or told of a move, if need be."""
    path = workspace.root / "mlflow.db"
    # MLflow's own creation survives neither a second process nor an interrupt.
    with workspace.lock("store"):
        empty = _empty_store(workspace)
        if not path.exists() or not path.stat().st_size:
            path.with_name("mlflow.db-journal").unlink(missing_ok=True)  # of a deleted store
            write_atomically(path, empty)
        try:
            with closing(sqlite3.connect(path, timeout=60)) as store:
                if _schema(store) != _schema_of(empty):
                    _upgrade(store, workspace)
                _point_at(store, workspace.root / "artifacts")
        except sqlite3.OperationalError as error:
            raise InputError(f"Cannot use {path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} is damaged. Delete it, and `sync` rebuilds it.") from error
    return _sqlite_uri(path)


def _schema(store: sqlite3.Connection) -> object:
    """From Alembic's table, since asking MLflow would cost its import."""
    return store.execute("SELECT version_num FROM alembic_version").fetchall()


def _schema_of(content: bytes) -> object:
    with closing(sqlite3.connect(":memory:")) as store:
        store.deserialize(content)
        return _schema(store)


def _upgrade(store: sqlite3.Connection, workspace: Workspace) -> None:
    """MLflow refuses another version's store. Its migrations are not atomic, so they get a copy."""
    with workspace.scratch() as folder, closing(sqlite3.connect(folder / "mlflow.db")) as copy:
        store.backup(copy)
        command = [sys.executable, "-m", "mlflow", "db", "upgrade", "sqlite:///mlflow.db"]
        environment = {**QUIET_DEFAULTS, **os.environ}
        if subprocess.run(command, cwd=folder, env=environment, capture_output=True).returncode:
            raise InputError(
                f"MLflow {version('mlflow')} cannot upgrade {workspace.root / 'mlflow.db'}, which "
                "a later MLflow may have written. Upgrade mlflow, or move that file away."
            )
        copy.backup(store)


def _point_at(store: sqlite3.Connection, artifacts: Path) -> None:
    """Rewrites MLflow's own tables: it stores absolute paths, and has no call to change them."""
    locations = (
        ("experiments", "artifact_location"),
        ("runs", "artifact_uri"),
        ("logged_models", "artifact_location"),
        ("model_versions", "source"),
        ("model_versions", "storage_location"),
    )
    new = artifacts.as_uri() + "/"
    with store:
        for old, (table, column) in product(_homes(store, artifacts) - {new}, locations):
            store.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE substr({column}, 1, length(:old)) = :old",
                {"old": old, "new": new},
            )


def _homes(store: sqlite3.Connection, artifacts: Path) -> set[str]:
    """Where the store takes `artifacts` to be.

    Experiment 0 tells, but can be deleted. So does any experiment whose folder is there now.
    """
    found = set()
    query = "SELECT experiment_id, artifact_location FROM experiments"
    for number, location in store.execute(query):
        home, _, name = location.rpartition("/")
        is_ours = re.fullmatch("file:.*/artifacts", home) and (artifacts / unquote(name)).is_dir()
        if is_ours or (number == 0 and re.fullmatch("mlflow-artifacts:|file:.*/artifacts", home)):
            found.add(f"{home}/")
    return found


def _sqlite_uri(path: Path) -> str:
    # Unescaped, a ? or % in the path would open another database.
    return "sqlite:///" + "".join(quote(c) if c in "?%" else c for c in path.as_posix())


def _empty_store(workspace: Workspace) -> bytes:
    """A new store's content. It is cached, since MLflow takes seconds to run its migrations."""
    cached = cache_dir() / f"empty-mlflow-{version('mlflow')}.db"
    with suppress(OSError):
        return cached.read_bytes()
    content = _create_store(workspace)
    with suppress(OSError):  # a read-only cache only costs time
        write_atomically(cached, content)
    return content


def _create_store(workspace: Workspace) -> bytes:
    """With an inner class of MLflow, whose client keeps the file open and names ./mlruns in it."""
    import_mlflow()
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with workspace.scratch() as folder:
        SqlAlchemyStore(_sqlite_uri(folder / "mlflow.db"), "mlflow-artifacts:/").engine.dispose()
        return (folder / "mlflow.db").read_bytes()
