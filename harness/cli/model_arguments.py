"""What `predict` and `evaluate` share: a MODEL, a FILE, and keys that say how it is written."""

import argparse
import re
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.cli.arguments import Parser, open_workspace, workspace_parser
from harness.console import note
from harness.data.files.dialect import Dialect
from harness.errors import InputError, unknown
from harness.results.secrets import redact

if TYPE_CHECKING:
    from harness.models.saved_model import SavedModel


def model_parser(command: str) -> Parser:
    parser = workspace_parser(command)
    parser.add_argument("model", metavar="MODEL", help="a folder, or a URI such as models:/NAME/1")
    parser.add_argument("file", metavar="FILE", help="any file that dataset=file reads")
    parser.add_argument(
        "keys", nargs="*", default=[], metavar="dataset.key=value", help="how FILE is written"
    )
    parser.add_argument(
        "--tracking-uri",
        metavar="URI",
        help="where MODEL is looked up; default: $MLFLOW_TRACKING_URI, else the workspace's store",
    )
    return parser


def reading_keys(command: str, given: list[str], more: Sequence[str]) -> dict[str, Any]:
    """A Dialect's keys and `more`. Values stay text, as they do for `dataset=file`."""
    known = [f"dataset.{name}" for name in (*more, *(field.name for field in fields(Dialect)))]
    keys = {}
    for text in given:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(
                f"{command} takes one FILE, and '{text}' is not of the form key=value."
            )
        if key not in known:
            raise unknown(f"key for {command}", key, known)
        keys[key.removeprefix("dataset.")] = value
    return {key: value for key, value in keys.items() if value != "null"}


def open_model(options: argparse.Namespace) -> tuple["SavedModel", dict[str, Any]]:
    """With the facts that `fit` recorded of it."""
    from sklearn.exceptions import InconsistentVersionWarning

    from harness.models.stored_form import load, read_description
    from harness.tracking.models import download_model
    from harness.tracking.store import server_uri

    folder = Path(options.model).expanduser()
    with tempfile.TemporaryDirectory() as scratch:
        if not folder.exists():
            if not re.match(r"[a-z][a-z0-9+-]+:/", options.model):
                raise InputError(f"MODEL: no such folder '{folder}'. `fit --model DIR` makes one.")
            workspace, uri = open_workspace(options.workspace), server_uri(options.tracking_uri)
            folder = download_model(options.model, workspace, uri, Path(scratch))
        with warnings.catch_warnings(record=True, action="always") as caught:
            model = load(folder, f"'{redact(options.model)}'")
        facts = (read_description(folder) or {})["metadata"]
    if any(issubclass(each.category, InconsistentVersionWarning) for each in caught):
        note("Another version of scikit-learn fitted this model. Its requirements.txt names it.")
    return model, facts
