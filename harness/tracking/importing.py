"""Imports MLflow, with settings that keep it quiet and on this machine."""

import logging
import os
from typing import Any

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


def import_mlflow() -> Any:
    """Late, since it takes seconds, and with telemetry off unless the user chose otherwise."""
    for name, value in (QUIET_DEFAULTS | _IMPATIENT_DEFAULTS).items():
        os.environ.setdefault(name, value)
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.CRITICAL)  # it also raises what it logs
    return mlflow
