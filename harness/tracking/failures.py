"""MLflow's errors in words that a user can act on."""

import os
import re

from harness.results.secrets import HIDDEN, redact

_CREDENTIALS = (
    "Check MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN"
)
# Faults that another try would meet again. Each is known by its HTTP status and a part of its text.
_LASTING = (
    (
        (400, 404),
        "must be an absolute path",
        "Databricks needs an absolute path as the study's name. Run the sweep with "
        "study=/Users/YOUR_LOGIN/NAME, which computes no finished Cell again",
    ),
    (
        (404,),
        "/mlflow/logged-models",
        "the server is too old to hold models, which takes MLflow 3. Upgrade the server, or use "
        "the model's folder",
    ),
    (
        (403,),
        "Invalid Host header",
        "the server does not accept this host name (HTTP 403). Add it to the server's "
        "--allowed-hosts",
    ),
    (
        (403,),
        "",
        f"the server denies permission (HTTP 403). {_CREDENTIALS}, and ask its administrator for "
        "access to the experiment",
    ),
    (
        (400, 500),
        "character varying(200)",
        "the database holds an artifact's address in 200 characters. Use a workspace with a "
        "shorter path and a new study, or log through `mlflow server`",
    ),
    ((401,), "", f"the server needs a valid login (HTTP 401). {_CREDENTIALS}"),
)


def explained(error: Exception, uri: str | None) -> str:
    """MLflow's error in one line without secrets, which libraries quote whole and in pieces."""
    if fault := lasting_fault(error):
        return fault
    text = redact(str(error).strip().partition("\n")[0] or type(error).__name__)
    password = re.search(r"://[^/:]*:(.*)@", uri or "")
    secrets = re.split(r"[/@?#:]", password[1]) if password else []
    secrets += [os.environ.get(f"MLFLOW_TRACKING_{name}", "") for name in ("PASSWORD", "TOKEN")]
    for secret in filter(None, secrets):
        text = text.replace(secret, HIDDEN)
    if "Connection refused" in text or "timed out" in text or "timeout exception" in text:
        return "it does not answer"
    return text[:300].rstrip(".")


def lasting_fault(error: Exception) -> str | None:
    """The cause and its remedy, if trying again as things are cannot help."""
    status, text = _status(error), str(error)
    found = (message for statuses, sign, message in _LASTING if status in statuses and sign in text)
    return next(found, None)


def _status(error: Exception) -> int | None:
    """MLflow raises its own error for a call of its API, and requests' error for an artifact."""
    if hasattr(error, "get_http_status_code"):
        return int(error.get_http_status_code())
    return getattr(getattr(error, "response", None), "status_code", None)
