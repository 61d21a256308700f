"""From a config to its Datasets."""

from dataclasses import replace
from typing import get_args

from harness.data.dataset import Dataset, Source
from harness.data.tables.dependence.copies import Copies, with_copies
from harness.data.tables.roles import Roles
from harness.data.tables.row_weights import weight_notes
from harness.errors import InputError, unknown
from harness.planning.catalog import Catalog
from harness.planning.config import Config, typed
from harness.planning.novelty import with_normal_rows
from harness.planning.sections import take_target


def load_datasets(config: Config, catalog: Catalog) -> list[Dataset]:
    node = dict(config.dataset)
    max_rows = node.pop("max_rows")
    del node["positive"]  # it belongs to the Task
    normal = node.pop("normal")
    if max_rows is not None and (type(max_rows) is not int or max_rows < 1):
        raise InputError(f"dataset.max_rows must be a whole number above 0, not {max_rows!r}.")
    if (copies := node.pop("copies")) not in (None, *get_args(Copies)):
        raise unknown("dataset.copies", copies, get_args(Copies))
    kind = take_target(node, "dataset", catalog)
    if config.cv.outer_splitter is not None:  # the user has designed the folds
        copies = copies or "apart"
        node |= {key: "none" for key in ("group", "time") if node.get(key, "") is None}
    source: Source = typed(
        node | ({"task": config.task} if issubclass(kind, Roles) else {}), kind, "dataset."
    )
    datasets = [each.sample(max_rows, config.seed) if max_rows else each for each in source.load()]
    for each in datasets:
        if config.task and each.is_regression != (config.task == "regression"):
            raise InputError(f"task={config.task} does not fit '{each.name}', whose task is fixed.")
    datasets = [
        _with_gap(with_copies(_with_weight_notes(each), copies), config.cv.gap) for each in datasets
    ]
    if config.task == "novelty":
        return [with_normal_rows(each, normal) for each in datasets]
    return datasets


def _with_weight_notes(dataset: Dataset) -> Dataset:
    notes = weight_notes(dataset.row_weights, dataset.weight)
    return replace(dataset, notes=(*dataset.notes, *notes)) if notes else dataset


def _with_gap(dataset: Dataset, gap: int) -> Dataset:
    if gap and not dataset.time:
        raise InputError(f"cv.gap needs rows in time, and '{dataset.name}' has no dataset.time.")
    return replace(dataset, time=replace(dataset.time, gap=gap)) if dataset.time else dataset
