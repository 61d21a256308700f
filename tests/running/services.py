"""Real servers for the tests, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import requests

from tests.running.checks import until
from tests.support import ROOT

HOST = "127.0.0.1"


def require(program, folders=None):
    """Its path. CI must have it."""
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return shutil.which(program, path=folders) or give_up(f"{program} is not installed")


def output_of(program, *arguments, cwd=None):
    return subprocess.check_output([require(program), *arguments], cwd=cwd, encoding="utf-8")


def free_port():
    with socket.create_server((HOST, 0)) as taken:
        return taken.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def healthy(port):
    return listens(port) and requests.get(f"http://{HOST}:{port}/health", timeout=120).ok


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def running(arguments, folder, env=None, **popen):
    """A program in a folder and a process group of its own, with its output in `log` there."""
    folder.mkdir(exist_ok=True)
    with (folder / "log").open("ab") as log:
        process = subprocess.Popen(
            list(map(str, arguments)),
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
            stdout=log,
            stderr=log,
            start_new_session=True,
            **popen,
        )
    try:
        yield process
    finally:
        kill(process)


@contextmanager
def postgres(password):
    """Yields the URI of a new database."""
    initdb = Path(
        require("initdb", str(max(Path("/usr/lib/postgresql").glob("*/bin"), default="")))
    )
    owner = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:  # pytest's folders are closed to other users
        folder, port = Path(name), free_port()
        (folder / "password").write_text(password)
        if owner:
            shutil.chown(folder, **owner)
        create = [initdb, "data", "-U", "lab", "-A", "scram-sha-256", "--pwfile", "password"]
        subprocess.run([*create, "--no-sync"], cwd=folder, check=True, capture_output=True, **owner)
        serve = [initdb.with_name("postgres"), "-D", "data", "-F", "-h", HOST, "-p", port]
        with running([*serve, "-k", folder], folder, **owner) as process:
            until(lambda: b"ready to accept" in (folder / "log").read_bytes(), process)
            try:
                yield f"postgresql+psycopg2://lab:{password}@{HOST}:{port}/postgres"
            finally:
                process.send_signal(signal.SIGQUIT)  # its children leave the process group
                process.wait()


@contextmanager
def mlflow_server(database, folder, port, *options):
    arguments = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", database]
    arguments += ["--artifacts-destination", folder / "artifacts", "--workers", 1, *options]
    inward = {
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
        "PATH": str(Path(sys.executable).parent),
    }
    with running([*arguments, "--host", HOST, "--port", port], folder, inward) as process:
        until(lambda: healthy(port), process)
        yield process


@contextmanager
def dask_scheduler(folder, port):
    arguments = [sys.executable, "-m", "dask", "scheduler", "--host", HOST, "--port", port]
    arguments += ["--no-dashboard", "--dashboard-address", f"{HOST}:0"]
    with running(arguments, folder) as process:
        until(lambda: listens(port), process)
        yield process


@contextmanager
def dask_worker(address, folder, path, memory="4GB"):
    arguments = [sys.executable, "-m", "dask", "worker", address, "--host", HOST, "--no-nanny"]
    arguments += ["--nthreads", 1, "--memory-limit", memory, "--local-directory", folder]
    arguments += ["--no-dashboard", "--dashboard-address", f"{HOST}:0"]
    with running(arguments, folder, {"PYTHONPATH": os.pathsep.join(map(str, path))}) as process:
        until(lambda: b"Registered to" in (folder / "log").read_bytes(), process)
        yield process
