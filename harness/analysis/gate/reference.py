"""The reference file: the numbers of each Cell that must not move unnoticed."""

import json
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import msgspec

from harness.analysis.findings.features import importances
from harness.analysis.findings.learning import learning_curve
from harness.analysis.statistics.scorecard import Scorecard
from harness.errors import InputError
from harness.phrases import shown
from harness.results.cell_keys import design, is_detecting
from harness.results.files import Damaged, Stored, decode, encode, write_atomically
from harness.results.predictions import metric_of
from harness.results.record import CellInfo, ReadingOptions, Result, Status
from harness.scoring.metric import Metric
from harness.scoring.metrics import METRICS, default_metric

_MOST_FEATURES = 20


class Numbers(msgspec.Struct, frozen=True, kw_only=True):
    """One Cell. Lists have an item per outer fold, and are empty unless it is `ok`.

    RMSE and MAE are in deviations of the target, so that one tolerance suits all data.
    """

    cell_id: str
    axes: str  # dataset, learner, kernel and multiclass strategy
    search: str
    metric: str
    data: str  # two hashes, to say which of them differs
    splits: str
    status: Status
    reason: str = ""
    error: float | None
    score: float | None  # in the Cell's metric
    inner_score: float | None
    fold_errors: list[float]
    size: float | None  # mean support vectors or leaves
    params: list[str]
    settings: dict[str, str]  # as typed, so that a report of a move can name the key
    others: dict[str, float]  # the further numbers that the Cell's keys ask for


class Reference(Stored, frozen=True, kw_only=True):
    KIND, FORMAT = "reference", 2

    method: int
    versions: dict[str, str]
    cells: dict[str, Numbers]  # by name
    relative_time: dict[str, float]  # each Cell's seconds over the calibration job's

    def shares_a_cell(self, cells: list[CellInfo]) -> bool:
        return not self.cells.keys().isdisjoint(_names(cells))


def measure(results: list[Result], calibration_seconds: float) -> Reference:
    named = dict(zip(_names([result.cell for result in results]), results, strict=True))
    seconds = {
        name: sum(f.search_seconds + f.fit_seconds + f.predict_seconds for f in result.folds)
        for name, result in named.items()
    }
    return Reference(
        versions=results[0].cell.versions,
        method=results[0].cell.method,
        cells={name: _numbers(result) for name, result in named.items()},
        relative_time={k: float(f"{v / calibration_seconds:.2g}") for k, v in seconds.items()},
    )


def read_reference(path: Path) -> Reference:
    try:
        return decode(path.read_bytes(), Reference, path)
    except FileNotFoundError:
        raise InputError(f"There is no reference at {path}. Add --update to write it.") from None
    except Damaged as error:
        raise InputError(
            f"{error} Restore it from version control, or delete it and write it with --update."
        ) from None


def write_reference(path: Path, reference: Reference) -> None:
    text = json.dumps(json.loads(encode(reference)), indent=2, sort_keys=True, ensure_ascii=False)
    # A list of numbers reads better on one line.
    text = re.sub(r"\[\n[-+\d.e,\s]+\]", lambda found: json.dumps(json.loads(found[0])), text)
    write_atomically(path, f"{text}\n".encode())


def _numbers(result: Result) -> Numbers:
    cell, folds, card = result.cell, result.folds, Scorecard.of(result)
    usual, metric = default_metric(cell.task), metric_of(cell)
    errors = (card.per_fold(usual) / usual.unit).tolist()

    def mean(values: list[float | None]) -> float | None:
        known = [value for value in values if value is not None]
        return round(fmean(known), 6) if known else None

    return Numbers(
        cell_id=cell.id,
        axes=_axes(cell),
        search=cell.search,
        metric=cell.metric,
        data=cell.dataset.hash,
        splits=cell.splits.hash,
        status=result.status,
        reason=result.reason,
        error=mean(errors),
        score=round(card.mean(metric) / metric.unit, 6) if folds else None,
        inner_score=mean([fold.inner_score and fold.inner_score / metric.unit for fold in folds]),
        fold_errors=[round(error, 6) for error in errors],
        size=mean([fold.size.get("n_support", fold.size.get("n_leaves")) for fold in folds]),
        params=[_typed(fold.params) for fold in folds],
        settings={key: shown(value) for key, value in (cell.settings | design(cell)).items()},
        others={m.name: round(card.mean(m), 6) for m in _asked_for(cell) if folds and card.has(m)}
        | _inspected(result, card),
    )


def _asked_for(cell: CellInfo) -> list[Metric]:
    """Probabilities are there only on request."""
    detects = is_detecting(cell)
    return [m for m in METRICS.values() if m.needs == "probabilities" or (m.two_class and detects)]


def _inspected(result: Result, card: Scorecard) -> dict[str, float]:
    metric = metric_of(result.cell)
    found = list(importances(result.folds, card, metric).items())[:_MOST_FEATURES]
    curve = learning_curve(result.folds, card, metric, ReadingOptions())[:-1]
    numbers = {f"importance of {name}": each.mean for name, each in found}
    numbers |= {f"{metric.name} on {size.n_train} rows": size.score.mean for size in curve}
    return {name: round(value / metric.unit, 6) for name, value in numbers.items()}


def _typed(values: dict[str, object]) -> str:
    return " ".join(f"{key}={shown(value)}" for key, value in values.items())


def _axes(cell: CellInfo) -> str:
    axes = [cell.settings[key] for key in ("kernel", "multiclass") if key in cell.settings]
    return " ".join([f"{cell.dataset.name}:", cell.learner, *axes])


def _names(cells: list[CellInfo]) -> list[str]:
    """Unique. They are part of the file's format, so they do not follow the report's labels."""
    names = []
    for cell in cells:
        metric = {} if cell.metric == "error" else {"metric": cell.metric}
        names.append(f"{_axes(cell)} {_typed(cell.overrides | metric | {'search': cell.search})}")
    counts = Counter(names)  # a sweep over seeds or folds repeats a name
    return [
        name if counts[name] == 1 else f"{name} seed={cell.splits.seed} id={cell.id[:6]}"
        for name, cell in zip(names, cells, strict=True)
    ]
