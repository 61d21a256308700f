"""`dataset=openml`, `dataset=openml_task` and `dataset=openml_suite`."""

import os
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from harness.data.dataset import Dataset
from harness.data.files.dialect import Dialect
from harness.data.files.reading import read_table
from harness.data.remote.declared import with_declared
from harness.data.remote.network import Refused, Unavailable
from harness.data.remote.openml_server import Server, Size
from harness.data.remote.openml_splits import task_splits
from harness.data.tables.interpret import interpret
from harness.data.tables.roles import Marks, Roles, SomeColumns
from harness.data.tables.table import Table
from harness.errors import WARNING, InputError


@dataclass(frozen=True, kw_only=True)
class _OnOpenML:
    id: str | int | None = None
    server: str | None = None
    timeout: float = 8.0

    def _server(self) -> Server:
        address = self.server or os.environ.get("HARNESS_OPENML_SERVER") or "https://www.openml.org"
        return Server("openml", address.rstrip("/"), self.timeout)

    def _given(self, example: str) -> str:
        if self.id is None or not str(self.id).strip():
            raise InputError(f"This source needs dataset.id, as in dataset.id={example}.")
        return str(self.id).strip()


@dataclass(frozen=True, kw_only=True)
class OpenML(_OnOpenML, Roles):
    name: str | None = None

    def load(self) -> list[Dataset]:
        server, given = self._server(), self._given("61 or dataset.id=iris")
        number = int(given) if given.isdecimal() else server.dataset_id(given)
        about = server.description(number)
        table, source = _table(server, number, self), f"OpenML dataset {number}"
        return [interpret(table, self, self.name or about.name, source=source, credit=about.credit)]


@dataclass(frozen=True, kw_only=True)
class OpenMLTask(_OnOpenML):
    """The task sets the label and the outer folds."""

    name: str | None = None
    drop: SomeColumns = None
    keep: SomeColumns = None
    categorical: SomeColumns = None
    missing: Marks = None
    marks: Literal["none"] | None = None
    case: Literal["keep", "ignore"] | None = None
    na_label: Literal["class", "missing"] | None = None

    def load(self) -> list[Dataset]:
        if not (given := self._given("59")).isdecimal():
            raise InputError(f"An OpenML task's dataset.id is a number, not '{given}'.")
        keys = ("drop", "keep", "categorical", "missing", "marks", "case", "na_label")
        roles = Roles(**{key: getattr(self, key) for key in keys})
        dataset = _load_task(self._server(), int(given), roles, Size())
        return [replace(dataset, name=self.name or dataset.name)]


@dataclass(frozen=True, kw_only=True)
class OpenMLSuite(_OnOpenML):
    """One Dataset for each task."""

    skip_above_rows: int | None = None
    skip_above_features: int | None = None

    def load(self) -> list[Dataset]:
        server, given = self._server(), self._given("99 or dataset.id=OpenML-CC18")
        most = Size(self.skip_above_rows, self.skip_above_features)
        datasets, skipped = [], []
        for number in server.suite(given):
            try:
                datasets.append(_load_member(server, number, most))
            except Unavailable:
                raise  # which tasks a study holds must not depend on the network's mood
            except InputError as reason:
                skipped.append(f"Skipped task {number} of suite {given}: {reason}")
        if not datasets:
            raise InputError("\n".join([f"OpenML suite {given} has no task to run.", *skipped]))
        return [replace(datasets[0], notes=(*skipped, *datasets[0].notes)), *datasets[1:]]


def _table(server: Server, number: int, roles: Roles) -> Table:
    about, subject = server.description(number), f"OpenML dataset {number}"
    fetch = partial(server.download, subject, about.url, md5=about.md5)
    path = server.file(f"dataset-{number}.arff", subject, fetch)
    table = read_table(path, Dialect(format="arff"), origin=subject)
    flaws = (f"{WARNING}{subject} {flaw}." for flaw in about.flaws)
    table = replace(table, notes=(*flaws, *table.notes))
    ignored = dict.fromkeys(about.ignored, "marked to be ignored on OpenML")
    ignored |= dict.fromkeys(about.row_ids, "the row id on OpenML")
    return with_declared(table, roles, about.targets, ignored)


def _load_member(server: Server, number: int, most: Size) -> Dataset:
    """A suite's task. A refusal is remembered so that the suite loads offline, but a server that
    answers is always asked again.
    """
    key = f"refusal-{number}"
    try:
        return _load_task(server, number, Roles(), most)
    except Refused as refusal:
        server.record(key, f"OpenML task {number}", str, partial(str, refusal))
        raise
    except Unavailable:
        if earlier := server.recall(key, str):
            raise Refused(earlier) from None
        raise


def _load_task(server: Server, number: int, roles: Roles, most: Size) -> Dataset:
    task = server.task(number)
    if task.kind not in ("Supervised Classification", "Supervised Regression"):
        raise InputError(
            f"OpenML task {number} is {task.kind.lower()}, and only classification and "
            "regression tasks are supported."
        )
    about = server.description(task.dataset_id)
    if most != Size():
        _check_size(about.name, server.size(task.dataset_id), most)
    roles = replace(
        roles, target=task.target, task="regression" if "Regression" in task.kind else None
    )
    table = _table(server, task.dataset_id, roles)
    _check_size(about.name, Size(len(table), len(table.names) - 1), most)
    splits = task_splits(server, number, task, len(table))
    name, source = f"{about.name}-task{number}", f"OpenML task {number}"
    return interpret(table, roles, name, splits, source=source, credit=about.credit)


def _check_size(name: str, size: Size, most: Size) -> None:
    for unit in ("rows", "features"):
        count, limit = getattr(size, unit), getattr(most, unit)
        if count is not None and limit is not None and count > limit:
            raise InputError(f"'{name}' has {count:,} {unit} (dataset.skip_above_{unit}={limit}).")
