"""The `ui` command: MLflow's UI on the workspace's store, on this machine alone."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import requests

from harness.cli.arguments import open_workspace, workspace_parser
from harness.console import err, note
from harness.errors import InputError
from harness.running.pools.processes import shielded_from_ctrl_c
from harness.tracking.importing import QUIET_DEFAULTS
from harness.tracking.sqlite import local_store

HOST = "127.0.0.1"
# Left to itself the server starts a dozen processes, fetches a catalog and contacts Docker.
_SERVER_DEFAULTS = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_MODEL_CATALOG_URI": "",
}


def main(arguments: list[str]) -> int:
    parser = workspace_parser("ui")
    parser.add_argument("--port", type=int, default=5000, metavar="N", help="default: 5000")
    options = parser.parse_args(arguments)
    workspace = open_workspace(options.workspace)
    study = workspace.studies.find(None)  # refuses an empty workspace
    if not (workspace.root / "mlflow.db").exists():
        note(
            "The workspace has no MLflow store, so the UI is empty. If its results went to a "
            "server, open that. Otherwise `python -m harness sync` rebuilds the store."
        )
    if not 0 < options.port < 2**16:
        raise InputError("--port must be between 1 and 65535.")
    try:
        socket.create_server((HOST, options.port)).close()
    except OSError as error:
        raise InputError(f"Port {options.port} is not free. Choose another with --port.") from error

    with err.status("Opening the store"):
        store = local_store(workspace)
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", store]
    command += ["--host", HOST, "--port", str(options.port)]
    command += ["--workers", "1", "--uvicorn-opts", "--log-level warning"]
    command += ["--artifacts-destination", (workspace.root / "artifacts").as_uri()]
    environment = {**QUIET_DEFAULTS, **_SERVER_DEFAULTS, **os.environ}
    environment["PATH"] = os.path.dirname(sys.executable)  # noqa: PTH120  (hides docker)
    log = workspace.root / "logs" / "ui.log"
    log.parent.mkdir(exist_ok=True)
    with log.open("wb") as file, shielded_from_ctrl_c():
        server = subprocess.Popen(
            command, env=environment, cwd=workspace.root, stdout=file, stderr=file
        )
    with err.status("Starting MLflow"):
        while server.poll() is None and not _answers(options.port):
            time.sleep(0.2)
    if server.poll() is None:
        address = _run_table(f"http://{HOST}:{options.port}", study.name)
        err.print(f"MLflow is at {address} (Ctrl-C stops it).")
        err.print(
            "If a click takes you to its empty GenAI view, choose 'Model training' at the top "
            "left. The browser remembers that."
        )
    if code := server.wait():
        raise InputError(f"MLflow's server ended with exit code {code}. See {log}.")
    return 0


def _run_table(server: str, study: str) -> str:
    """The address of the Study's runs or, if the store lacks them, of the list of experiments."""
    page = "experiments"
    with suppress(requests.RequestException, KeyError), requests.Session() as session:
        session.trust_env = False  # a proxy could not reach this machine's loopback
        route = f"{server}/api/2.0/mlflow/experiments/get-by-name"
        found = session.get(route, params={"experiment_name": study}, timeout=60).json()
        if found["experiment"]["lifecycle_stage"] == "active":
            page = f"experiments/{found['experiment']['experiment_id']}/runs"
    # Without the query, MLflow opens on its view of language models, which shows no runs.
    return f"{server}/#/{page}?workflowType=machine_learning"


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
