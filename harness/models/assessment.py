"""A saved model's scores on labelled rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs
from numpy.typing import NDArray

from harness.analysis.statistics.estimates import Interval
from harness.analysis.statistics.intervals import score_interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.arrays import Floats, Ints
from harness.data.tables.amounts import SHARE
from harness.data.tables.class_labels import read_labels
from harness.data.tables.dependence.choice import choose_dependence
from harness.data.tables.dependence.likeness import Rows
from harness.data.tables.features import column_numbers
from harness.data.tables.no_data_marks import UNDO, as_words, is_mark, repeated_marks
from harness.data.tables.numeric_target import numeric_target
from harness.data.tables.relabelling import in_any_case, relabel_advice, spellings_of
from harness.data.tables.roles import Roles, find_column, items, match_name, weight_column
from harness.data.tables.row_weights import checked_weights, weight_notes, with_row_weights
from harness.data.tables.summaries import describe_summaries, summary_rows
from harness.data.tables.table import Table, some_of
from harness.data.tables.values import NOT_AVAILABLE, is_number, spelling_key, truth_value
from harness.errors import WARNING, InputError
from harness.models.row_notes import RowNotes
from harness.models.saved_model import SavedModel
from harness.phrases import counted
from harness.planning.tasks import class_code
from harness.results.record import ReadingOptions
from harness.scoring.metric import Metric
from harness.scoring.metrics import metrics_of
from harness.scoring.prediction import Prediction, pooled
from harness.scoring.targets import LogScale, TargetScale
from harness.scoring.task import Classification, Novelty, Regression, Task, rarer_class


@dataclass(frozen=True)
class _TestSet:
    rows: Ints
    groups: Ints | None
    times: Floats | None
    repeat: int = 0
    cut: float | None = None
    n_train: int = 1  # it has no say in the interval of a single test set


@dataclass(frozen=True)
class Assessment:
    n_rows: int
    positive: str | None
    scores: dict[Metric, Interval]
    notes: list[str]


def assess(
    model: SavedModel,
    table: Table,
    roles: Roles,
    target: str,
    positive: str | None,
    weight: str | None = None,
    normal: str | None = None,
) -> Assessment:
    """`target` and `weight` name those columns unless `roles` does. `normal` is a label."""
    if (positive if model.is_novelty else normal) is not None:
        key = "dataset.positive is not" if model.is_novelty else "dataset.normal is only"
        raise InputError(f"{key} for a model of novelty.")
    model = model.without_marks() if roles.marks == "none" else model
    row_notes, notes = RowNotes(model), []
    if summaries := summary_rows(table):
        notes.append(f"Left out {describe_summaries(table, summaries)}.")
        table = table.take(np.delete(np.arange(len(table)), list(summaries)))
    weighing = weight_column(table, roles)
    if weight and roles.weight is None:
        weighing = match_name(table, weight)
        if not weighing and table.row_weights is None:
            notes.append(
                f"{WARNING}the model was fitted and assessed with row weights, and these rows "
                "have none. dataset.weight names their column."
            )
    table, on_zeros = with_row_weights(table, roles, weighing)
    truth = _truth(model, table, roles, target, normal, notes)
    if not len(labelled := np.flatnonzero(truth >= 0 if model.classes else ~np.isnan(truth))):
        raise InputError(f"{table.origin} has no labelled row.")
    if len(labelled) < len(table):
        notes.append(f"Left out {counted(len(table) - len(labelled), 'row')} without a label.")
        table, truth = table.take(labelled), truth[labelled]
    weights = checked_weights(table, weighing)
    notes += on_zeros + weight_notes(weights, weighing)
    rows = model.read(table, items(roles.missing), row_notes.conversions)
    row_notes.look_at(table, rows, {})
    row_notes.unusual_rows(table, X := model.encode(rows), {})

    task, parts = _task(model, truth, positive), []
    for block, decision in model.decisions(X):
        parts.append(Prediction.of(task, truth[block], decision, "scores"))
        parts[-1].probabilities = (
            model.calibration.probabilities(decision) if model.calibration else None
        )
    features = [name for column in model.columns if (name := match_name(table, column.name))]
    label = match_name(table, str(roles.target or target))
    others = [name for name in table.names if name not in (label, weighing)]
    found = choose_dependence(Rows(table, truth, features), roles, others, None, may_stop=False)
    if chosen := (*found.id_columns[:1], *found.time_columns):
        notes.append(f"The intervals allow for rows that hang together by {some_of(chosen)}.")
    whole = replace(pooled(parts), row_weights=weights)
    card = Scorecard([_TestSet(np.arange(len(truth)), found.groups, found.times)], [whole])
    return Assessment(
        len(truth),
        model.classes[task.positive] if task.n_classes == 2 else None,
        {m: score_interval(card, m, ReadingOptions()) for m in metrics_of(task) if card.has(m)},
        [*row_notes.notes(), *notes],
    )


def _task(model: SavedModel, truth: NDArray[Any], positive: str | None) -> Task:
    if not model.classes:
        scale = model.pipeline.class_map
        assert isinstance(scale, TargetScale)
        return Regression(spread=scale.spread if isinstance(scale, LogScale) else scale.deviation)
    if model.is_novelty:
        return Novelty(2)
    task = Classification(len(model.classes), miss_cost=model.miss_cost)
    if positive is not None:
        return structs.replace(
            task, positive=class_code(positive, model.classes, "dataset.positive")
        )
    rarer = rarer_class(np.bincount(truth, minlength=2).tolist())
    return structs.replace(task, positive=rarer if model.positive is None else model.positive)


def _truth(
    model: SavedModel, table: Table, roles: Roles, target: str, normal: str | None, notes: list[str]
) -> NDArray[Any]:
    """Positions among the model's classes, or numbers. A row without one has −1, or NaN."""
    if model.is_novelty and roles.target is None and not target and normal is None:
        notes.append("With no label, all rows count as normal. dataset.target names one.")
        return np.zeros(len(table), dtype=np.int64)
    if model.is_novelty:
        if normal is None or (roles.target is None and not target):
            raise InputError("This model knows no label. Set dataset.target and dataset.normal.")
        model = replace(model, classes=(normal,))
    if roles.target is not None:
        column: str | None = find_column(table, roles.target, "target")
    elif not (column := match_name(table, target) or table.target):
        raise InputError(
            f"{table.origin} lacks the label column '{target}'. Name another with dataset.target, "
            "or use `predict` for rows without labels."
        )
    assert column
    if not model.classes:
        roles = replace(roles, task="regression", missing=[*model.missing, *items(roles.missing)])
        found_numbers = numeric_target(table, column, roles, is_categorical=False)
        assert found_numbers
        numbers = found_numbers[0]
        if column_numbers(table, column, items(roles.missing))[0].unit in ("%", SHARE):
            numbers = _as_in_training(numbers, model)
        if model.target_marks is None:
            return numbers
        is_missing = is_mark(numbers, [*model.target_marks, *repeated_marks(column, numbers)])
        if is_missing.any():
            notes.append(f"Read {as_words(numbers[is_missing])} as missing in the target. {UNDO}")
        return np.where(is_missing, np.nan, numbers)
    present = pc.unique(table.column(column).cast(pa.string()).drop_null()).to_pylist()
    learnt = {
        old: new
        for old, new in model.relabel
        if spellings_of(old, present) or in_any_case(old, present, model.case)
    }
    is_class = bool({*items(roles.missing), *NOT_AVAILABLE} & set(model.classes))
    roles = replace(
        roles,
        case=model.case,
        relabel=learnt | (roles.relabel or {}),
        na_label=roles.na_label or ("class" if is_class else None),
    )
    labels, _ = read_labels(table, column, roles, known=model.classes)
    distinct = pc.unique(labels.drop_null())
    codes = {text: _code(text, model) for text in distinct.to_pylist()}
    if model.is_novelty:
        if 0 not in codes.values():
            notes.append(f"No row has the label '{normal}', so all count as novel.")
        codes = {text: 1 if code is None else code for text, code in codes.items()}
    if unseen := [text for text, code in codes.items() if code is None]:
        raise InputError(
            f"The model knows the classes {some_of(model.classes)}, and {table.origin} also has "
            f"{some_of(unseen)}. Rename them with {relabel_advice([*model.classes, *unseen])}"
        )
    found = pa.array(list(codes.values()), pa.int64()).take(pc.index_in(labels, distinct))
    return np.asarray(found.fill_null(-1))


def _as_in_training(percentages: Floats, model: SavedModel) -> Floats:
    """A sheet stores 50% as 0.5 and a text file as 50. The training targets' size tells which."""
    assert isinstance(model.pipeline.class_map, TargetScale)
    learnt = abs(model.pipeline.class_map.in_own_units(np.array([-1.0, 1.0]))).max()
    found = np.nanpercentile(abs(percentages), 80)
    return percentages * (100 if 0 < 20 * found < learnt else 0.01 if found > 20 * learnt else 1)


def _code(label: str, model: SavedModel) -> int | None:
    """Formats spell numbers and truth values in their own ways: `+1` is `1`, `TRUE` is `True`."""
    if spelling_key(label) in (model.target_marks or ()):
        return -1
    classes = model.classes
    alike = [label] if label in classes else spellings_of(label, list(classes))
    alike = alike or in_any_case(label, classes, model.case)
    if not alike and is_number(label):
        alike = [each for each in classes if spelling_key(each) == spelling_key(label)]
    if not alike and set(map(truth_value, classes)) == {0, 1}:
        alike = [each for each in classes if truth_value(each) == truth_value(label)]
    return classes.index(alike[0]) if len(alike) == 1 else None
