"""A file's predictions as CSV, a chunk at a time."""

import csv
from collections.abc import Iterable
from typing import IO, Any

import pandas as pd

from harness.models.classifier import Classifier
from harness.report.spreadsheet import inert


def write_predictions(
    model: Classifier,
    chunks: Iterable[pd.DataFrame],
    file: IO[str],
    *,
    scores: bool,
    probabilities: bool,
) -> None:
    """`chunks` come from `read_new_rows`. Nothing is written until the first is predicted."""
    calibration = model.require_calibration() if probabilities else None
    kinds = ["score"] * scores + ["probability"] * probabilities
    header = [["prediction", *(f"{kind}_{name}" for kind in kinds for name in model.classes)]]
    labels = [inert(name) for name in model.classes]
    writer = csv.writer(file, lineterminator="\n")
    for rows in chunks:
        codes, class_scores = model.decide(model.encode(rows))
        columns: list[Any] = [[labels[code] for code in codes.tolist()]]
        if scores:
            columns += class_scores.T.tolist()
        if calibration:
            columns += calibration.probabilities(class_scores).T.tolist()
        writer.writerows([*header, *zip(*columns, strict=True)])
        header = []
    writer.writerows(header)
