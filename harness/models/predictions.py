"""A file's predictions as CSV, a piece at a time."""

import csv
from collections.abc import Iterable, Sequence
from typing import IO, Any

import numpy as np
import pyarrow as pa

from harness.data.tables.roles import match_names
from harness.data.tables.summaries import summary_rows
from harness.data.tables.table import Table
from harness.errors import InputError, unknown
from harness.models.row_notes import RowNotes
from harness.models.saved_model import SavedModel
from harness.report.spreadsheet import inert


def write_predictions(
    model: SavedModel,
    pieces: Iterable[Table],
    file: IO[str],
    *,
    missing: Sequence[str],
    ids: Sequence[str],
    scores: bool,
    probabilities: bool,
    interval: float | None = None,
    unusual: bool = False,
) -> list[str]:
    """Nothing is written until the first piece is predicted. Returns notes on the rows."""
    if probabilities:
        model.require_calibration()
    if scores and not model.classes:
        raise InputError("--scores is for classes. A number's prediction is its only score.")
    if interval is not None:
        model.conformal_quantile(interval)
    if unusual:
        model.require_familiarity()
    kinds = [kind for kind, wanted in (("score", scores), ("probability", probabilities)) if wanted]
    first = int(model.is_novelty)  # the score of "normal" only mirrors that of "novel"
    added = [f"{kind}_{name}" for kind in kinds for name in model.classes[first:]]
    added += [] if interval is None else ["prediction_low", "prediction_high"]
    added += ["unusual"] if unusual else []
    if taken := [name for name in ids if name in ("prediction", *added)]:
        raise InputError(f"--id {taken[0]} would give the output two columns of that name.")
    header = [[*map(inert, ids), "prediction", *added]]
    labels = [inert(name) for name in model.classes]
    writer, row_notes = csv.writer(file, lineterminator="\n"), RowNotes(model)
    for piece in pieces:
        summaries = summary_rows(piece)  # their words may stand in a numeric column
        rows = model.read(piece, [*missing, *summaries.values()], row_notes.conversions)
        row_notes.look_at(piece, rows, summaries)
        X = model.encode(rows)
        codes, class_scores = model.decide(X)
        columns: list[Any] = [_copied(piece, name) for name in ids]
        columns.append([labels[code] for code in codes.tolist()] if labels else codes.tolist())
        if interval is not None:
            columns += [ends.tolist() for ends in model.interval(X, codes, interval)]
        if scores:
            columns += class_scores.T[first:].tolist()
        if probabilities:
            columns += model.probabilities(X).T.tolist()
        is_unusual = row_notes.unusual_rows(piece, X, summaries)
        if unusual:
            columns.append(np.where(is_unusual, "true", "false").tolist())
        writer.writerows([*header, *zip(*columns, strict=True)])
        header = []
    writer.writerows(header)
    return row_notes.notes()


def _copied(piece: Table, name: str) -> list[str]:
    if (found := match_names(piece, [name])[name]) is None:
        raise unknown("column for --id", name, piece.names)
    return [inert(text or "") for text in piece.column(found).cast(pa.string()).to_pylist()]
