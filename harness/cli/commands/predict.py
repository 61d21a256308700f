"""The `predict` command."""

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from harness.cli.model_arguments import model_parser, open_model, reading_keys
from harness.console import err, note, write_any_text
from harness.data.files.dialect import Dialect
from harness.errors import InputError
from harness.results.files import open_atomically

_NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".tsv", ".arff", ".gz", ".zip")


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    write_any_text()

    with err.status("Starting"):
        from harness.data.files.new_rows import read_pieces
        from harness.data.files.opening import find_file
        from harness.data.tables.roles import Roles, items
        from harness.models.predictions import write_predictions
        from harness.planning.config import typed
        from harness.report.spreadsheet import inert

    keys = reading_keys("predict", options.keys, ["missing", "marks"])
    marks = typed({"marks": keys.pop("marks", None)}, Roles, "dataset.").marks
    missing, dialect = items(keys.pop("missing", None)), typed(keys, Dialect, "dataset.")
    path = find_file(options.file, "FILE")
    if options.out and options.out.exists() and options.out.samefile(path):
        raise InputError("--out is the file to predict. Name another file.")
    if options.out and options.out.suffix.lower() in _NOT_CSV:
        raise InputError(f"predict writes CSV, not {options.out.suffix}. End --out in .csv.")
    with err.status("Loading the model"):
        model, _ = open_model(options)
    model = model.without_marks() if marks == "none" else model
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
            interval=options.interval,
            unusual=options.unusual,
        )
    for text in notes:
        note(text)
    return 0


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = model_parser("predict")
    parser.add_argument(
        "--out", type=lambda text: Path(text).expanduser(), metavar="FILE", help="default: stdout"
    )
    parser.add_argument(
        "--id", action="append", default=[], metavar="COLUMN", help="copy this column of FILE"
    )
    parser.add_argument("--scores", action="store_true", help="add each class's score")
    parser.add_argument("--probabilities", action="store_true", help="add each one's probability")
    parser.add_argument(
        "--interval",
        type=float,
        nargs="?",
        const=0.9,
        metavar="LEVEL",
        help="for a number, add a prediction interval; default: 0.9",
    )
    parser.add_argument(
        "--unusual", action="store_true", help="mark the rows that are unlike the training rows"
    )
    options = parser.parse_intermixed_args(arguments)
    if options.interval is not None and not 0 < options.interval < 1:
        raise InputError(f"--interval takes a level between 0 and 1, not {options.interval:g}.")
    return options


def _output(path: Path | None) -> AbstractContextManager[IO[str]]:
    if path is None:
        return nullcontext(sys.stdout)
    if path.exists() and not path.is_file():  # a pipe or a device, or an error for a folder
        return path.open("w", encoding="utf-8", newline="")
    return open_atomically(path.resolve(), "w", encoding="utf-8", newline="")
