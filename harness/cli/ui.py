"""The `ui` command: MLflow's UI on the workspace's store, on this machine alone."""

import os
import socket
import sys

from harness.cli.arguments import open_workspace, workspace_parser
from harness.cli.console import err
from harness.errors import InputError
from harness.results.mlflow_store import QUIET_DEFAULTS, local_store

HOST = "127.0.0.1"
# Left to itself the server starts a dozen processes, fetches a catalog and contacts Docker.
_SERVER_DEFAULTS = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_MODEL_CATALOG_URI": "",
}


def main(arguments: list[str]) -> int:
    parser = workspace_parser("ui")
    parser.add_argument("--port", type=int, default=5000, metavar="N")
    options = parser.parse_args(arguments)
    workspace = open_workspace(options.workspace)
    workspace.study(None)  # refuses an empty workspace
    try:
        socket.create_server((HOST, options.port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {options.port} is not free. Choose another with --port.") from error

    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri"]
    command += [local_store(workspace), "--host", HOST, "--port", str(options.port)]
    command += ["--workers", "1", "--uvicorn-opts", "--log-level warning"]
    command += ["--artifacts-destination", (workspace.root / "artifacts").as_uri()]
    environment = {**QUIET_DEFAULTS, **_SERVER_DEFAULTS, **os.environ}
    environment["PATH"] = os.path.dirname(sys.executable)  # noqa: PTH120  (hides docker)
    err.print(f"MLflow is starting at http://{HOST}:{options.port}. Ctrl-C stops it.")
    os.execve(sys.executable, command, environment)
