"""The `describe` command."""

import json
from collections import Counter
from typing import Any

import numpy as np

from harness.cli.arguments import config_parser
from harness.cli.composition.sweep import compose_sweep
from harness.console import err, note, out, print_table, write_any_text
from harness.data.dataset import Dataset
from harness.errors import note_on
from harness.explaining.separability import is_linearly_separable
from harness.phrases import amount
from harness.planning.config import parse_config
from harness.planning.datasets import load_datasets

_MOST_LINES = 60


def main(arguments: list[str]) -> int:
    parser = config_parser("describe")
    parser.add_argument("--format", choices=["table", "json"], default="table")
    options = parser.parse_intermixed_args(arguments)
    write_any_text()
    sweep = compose_sweep(options.overrides, options.multirun, options.config_dir)
    configs = {repr(job["dataset"]): parse_config(job) for job in sweep.jobs}.values()
    descriptions = []
    for config in configs:
        with err.status("Reading"):
            described = [(each, describe(each)) for each in load_datasets(config, sweep.catalog)]
        for dataset, description in described:
            descriptions.append(description)
            if options.format == "table":
                _print(description)
            for text in description["notes"]:
                note(note_on(dataset.name, text))
    if options.format == "json":
        is_suite = any(config.dataset["_target_"].endswith("Suite") for config in configs)
        as_list = options.multirun or is_suite or len(descriptions) > 1
        print(json.dumps(descriptions if as_list else descriptions[0], indent=2))
    return 0


def describe(dataset: Dataset) -> dict[str, Any]:
    X, is_vectors = dataset.X, dataset.kind == "vectors"
    is_dense = isinstance(X, np.ndarray)
    missing = np.isnan(X).sum(axis=0) if is_vectors and is_dense else [0] * len(dataset.columns)
    ranges = _ranges(dataset)
    numeric = "numeric" if is_vectors else dataset.kind
    separable, overlapping = is_linearly_separable(dataset)
    return {
        "name": dataset.name,
        "source": dataset.source,
        "credit": dataset.credit or None,
        "task": "novelty"
        if dataset.is_novelty
        else "regression"
        if dataset.is_regression
        else "classification",
        "kind": dataset.kind,
        "sparse": not is_dense,
        "n_rows": len(dataset),
        "n_features": len(dataset.columns),
        "n_classes": len(dataset.classes),
        "n_missing": int(sum(missing)),
        "n_groups": dataset.n_groups,
        "n_copies": dataset.n_copies,
        "time": dataset.time.name if dataset.time else None,
        "weight": dataset.weight,
        "n_splits": len(dataset.splits) if dataset.splits else None,
        "n_test_rows": sum(len(split.test) for split in dataset.splits or ()) or None,
        "bayes_error": dataset.bayes_error,
        "linearly_separable": separable,
        "overlapping_classes": overlapping,
        "target": dataset.target or None,
        "classes": {name: int(np.sum(dataset.y == k)) for k, name in enumerate(dataset.classes)},
        "target_range": [dataset.y.min(), dataset.y.max()] if dataset.is_regression else None,
        "columns": [
            {
                "name": column.name,
                "type": "text"
                if column.is_text
                else numeric
                if column.is_numeric
                else "categorical",
                "categories": column.categories,
                "n_missing": int(n_missing),
                "min": low,
                "max": high,
            }
            for column, n_missing, (low, high) in zip(dataset.columns, missing, ranges, strict=True)
        ],
        "left_out": dict(dataset.left_out),
        "notes": [*filter(None, [dataset.tested_on]), *dataset.notes],
    }


def _ranges(dataset: Dataset) -> list[tuple[float | None, float | None]]:
    """Of the numeric columns. They give away a mark such as -999, or a slip of units."""
    X = dataset.X
    if dataset.kind != "vectors":
        return [(None, None)] * len(dataset.columns)
    if isinstance(X, np.ndarray):
        lows, highs = np.fmin.reduce(X), np.fmax.reduce(X)
    else:
        lows, highs = X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel()
    return [
        (None, None) if not column.is_numeric or np.isnan(low) else (low, high)
        for column, low, high in zip(dataset.columns, lows.tolist(), highs.tolist(), strict=True)
    ]


def _print(about: dict[str, Any]) -> None:
    shape = "{name}: {n_rows:,} rows, {n_features:,} features, "
    shape += "{n_classes} classes" if about["task"] == "classification" else "{task}"
    out.print(shape.format(**about), style="bold")
    counts = Counter(column["type"] for column in about["columns"])
    types = f"{counts['numeric']:,} numeric, {counts['categorical']:,} categorical"
    types += f", {counts['text']} of text" if counts["text"] else ""
    facts = {
        "Source": about["source"],
        "Credit": about["credit"],
        "Target": (about["target"] or "")
        + (f",{_span(*span)}" if (span := about["target_range"]) else ""),
        "Features": types + (", sparse" if about["sparse"] else "")
        if about["kind"] == "vectors"
        else None,
        "Missing cells": f"{about['n_missing']:,}",
        "Time": about["time"],
        "Weights": about["weight"],
        "Groups": about["n_groups"],
        "Copies": about["n_copies"],
        "Given splits": about["n_splits"]
        and "{n_splits}, {n_test_rows:,} test rows".format(**about),
        "Bayes error" if about["classes"] else "Noise": about["bayes_error"] is not None
        and f"{about['bayes_error']:.4f}",
        "Separable": about["kind"] == "vectors"
        and not counts["text"]
        and about["task"] == "classification"
        and _separability(about),
    }
    for name, value in facts.items():
        if value:
            out.print(f"{name + ':':<15}{value}")
    classes = [
        [name, f"{count:,}", f"{count / about['n_rows']:.1%}"]
        for name, count in about["classes"].items()
    ]
    _print_first(["class", "rows", "share"], classes, n_text=1)
    columns = [[each["name"], _type(each), f"{each['n_missing']:,}"] for each in about["columns"]]
    _print_first(["column", "type", "missing"], columns, n_text=2)
    _print_first(["left out", "why"], [list(pair) for pair in about["left_out"].items()], n_text=2)
    out.print()


def _separability(about: dict[str, Any]) -> str:
    if pair := about["overlapping_classes"]:
        return f"not linearly: '{pair[0]}' and '{pair[1]}' overlap"
    return "linearly" if about["linearly_separable"] else "not decided, as the data is too large"


def _type(column: dict[str, Any]) -> str:
    if not (categories := column["categories"]):
        span = "" if column["min"] is None else _span(column["min"], column["max"])
        return f"{column['type']}{span}"
    shown = ", ".join(categories[:8])
    cut = len(categories) > 8 or len(shown) > 40
    return f"categorical ({len(categories)}): {shown[:40]}{'...' if cut else ''}"


def _print_first(headings: list[str], rows: list[list[str]], n_text: int) -> None:
    if rows:
        out.print()
        print_table(headings, rows[:_MOST_LINES], n_text)
    if len(rows) > _MOST_LINES:
        out.print(f"... and {len(rows) - _MOST_LINES:,} more; --format json has all.")


def _span(low: float, high: float) -> str:
    return f" from {amount(low, 'g')} to {amount(high, 'g')}"
