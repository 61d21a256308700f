"""The `predict` command."""

import argparse
import re
import sys
import tempfile
import warnings
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from harness.cli.arguments import open_workspace, workspace_parser
from harness.console import err, note, write_any_text
from harness.data.files.dialect import Dialect
from harness.errors import InputError, unknown
from harness.results.files import open_atomically
from harness.results.secrets import redact

if TYPE_CHECKING:
    from harness.models.classifier import Classifier

_NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".tsv", ".arff", ".gz", ".zip")


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    write_any_text()

    with err.status("Starting"):
        from harness.data.files.new_rows import read_pieces
        from harness.data.files.opening import find_file
        from harness.data.tables.roles import items
        from harness.models.predictions import write_predictions
        from harness.planning.config import typed
        from harness.report.spreadsheet import inert

    keys = _reading_keys(options.keys)
    missing, dialect = items(keys.pop("missing", None)), typed(keys, Dialect, "dataset.")
    path = find_file(options.file, "FILE")
    if options.out and options.out.exists() and options.out.samefile(path):
        raise InputError("--out is the file to predict. Name another file.")
    if options.out and options.out.suffix.lower() in _NOT_CSV:
        raise InputError(f"predict writes CSV, not {options.out.suffix}. End --out in .csv.")
    with err.status("Loading the model"):
        model = _open_model(options)
    if formulas := [name for name in model.classes if inert(name) != name]:
        note(f"A spreadsheet would run the label {formulas[0]}, so it gets a ' in front.")
    # A spinner would mix with rows that end up on the terminal, as through `| head`.
    to_file = options.out and (options.out.is_file() or not options.out.exists())
    with _output(options.out) as file, err.status("Predicting") if to_file else nullcontext():
        notes = write_predictions(
            model,
            read_pieces(path, model.columns, dialect),
            file,
            missing=missing,
            ids=options.id,
            scores=options.scores,
            probabilities=options.probabilities,
        )
    for text in notes:
        note(text)
    return 0


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = workspace_parser("predict")
    parser.add_argument("model", metavar="MODEL", help="a folder, or a URI such as models:/NAME/1")
    parser.add_argument("file", metavar="FILE", help="any file that dataset=file reads")
    parser.add_argument(
        "keys", nargs="*", default=[], metavar="dataset.key=value", help="how FILE is written"
    )
    parser.add_argument(
        "--out", type=lambda text: Path(text).expanduser(), metavar="FILE", help="default: stdout"
    )
    parser.add_argument(
        "--id", action="append", default=[], metavar="COLUMN", help="copy this column of FILE"
    )
    parser.add_argument("--scores", action="store_true", help="add each class's score")
    parser.add_argument("--probabilities", action="store_true", help="add each one's probability")
    parser.add_argument(
        "--tracking-uri",
        metavar="URI",
        help="where MODEL is looked up; default: $MLFLOW_TRACKING_URI, else the workspace's store",
    )
    return parser.parse_intermixed_args(arguments)


def _reading_keys(given: list[str]) -> dict[str, Any]:
    """Values stay text, as they do for `dataset=file`, until the Dialect gives them types."""
    known = [f"dataset.{name}" for name in ("missing", *(field.name for field in fields(Dialect)))]
    keys = {}
    for text in given:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"predict takes one FILE, and '{text}' is not of the form key=value.")
        if key not in known:
            raise unknown("key for predict", key, known)
        keys[key.removeprefix("dataset.")] = value
    return {key: value for key, value in keys.items() if value != "null"}


def _open_model(options: argparse.Namespace) -> "Classifier":
    from sklearn.exceptions import InconsistentVersionWarning

    from harness.models.stored_form import load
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
    if any(issubclass(each.category, InconsistentVersionWarning) for each in caught):
        note("Another version of scikit-learn fitted this model. Its requirements.txt names it.")
    return model


def _output(path: Path | None) -> AbstractContextManager[IO[str]]:
    if path is None:
        return nullcontext(sys.stdout)
    if path.exists() and not path.is_file():  # a pipe or a device, or an error for a folder
        return path.open("w", encoding="utf-8", newline="")
    return open_atomically(path.resolve(), "w", encoding="utf-8", newline="")
