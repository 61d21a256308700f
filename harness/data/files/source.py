"""`dataset=file`."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from harness.data.dataset import Dataset
from harness.data.files.dialect import Dialect
from harness.data.files.formats.graphs import is_tu_folder, read_tu_folder
from harness.data.files.formats.libsvm import uses_index_zero, without_unused_indices
from harness.data.files.label_file import with_labels
from harness.data.files.opening import find_file
from harness.data.files.reading import read_table
from harness.data.files.text.transposing import ADVICE, looks_transposed
from harness.data.tables.interpret import interpret
from harness.data.tables.roles import Roles, items, match_names
from harness.data.tables.summaries import describe_summaries, summary_rows
from harness.data.tables.table import Table, some_of, stack
from harness.errors import WARNING, InputError


@dataclass(frozen=True, kw_only=True)
class File(Roles, Dialect):
    path: str | None = None
    test_path: str | None = None
    labels_path: str | None = None
    name: str | None = None

    def load(self) -> list[Dataset]:
        if not self.path:
            raise InputError("dataset=file needs dataset.path=FILE.")
        if is_tu_folder(folder := Path(self.path).expanduser()):
            return [read_tu_folder(folder, self.name)]
        path = find_file(self.path, "dataset.path")
        designed = [
            x for x in (self.group, self.weight, *items(self.time)) if str(x).lower() != "none"
        ]
        given = (self.target, self.fold, *designed, *items(self.drop), *items(self.text))
        # A number may be a position, which says nothing of the header.
        expected = [str(name) for name in given if name is not None and not str(name).isdecimal()]
        table, roles = self._rows(path, expected), self
        if self.labels_path:
            labels_path = find_file(self.labels_path, "dataset.labels_path")
            table = with_labels(table, labels_path, self, self, expected)
            roles = replace(self, target=None)  # it chose among the columns of that file
        if self.test_path:
            test_path = find_file(self.test_path, "dataset.test_path")
            if test_path.samefile(path):
                raise InputError("dataset.test_path is the training file. Name another file.")
            table = _with_test_rows(table, self._rows(test_path, table.names))
        if table.numbered:
            table = without_unused_indices(table)
        stem = Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", path.name)).stem
        try:
            return [interpret(table, roles, self.name or stem, source=f"file {path.name}")]
        except InputError as error:
            if not self.transpose and looks_transposed(table, self.target):
                raise InputError(f"{error}\n{ADVICE}") from None
            raise

    def _rows(self, path: Path, expected: Collection[str]) -> Table:
        table = read_table(path, self, expected)
        if not (summaries := summary_rows(table)):
            return table
        note = f"Left out {describe_summaries(table, summaries)}."
        kept = np.delete(np.arange(len(table)), list(summaries))
        return replace(table.take(kept), notes=(*table.notes, note))


def _with_test_rows(train: Table, test: Table) -> Table:
    """Both files as one Table, so that their columns get the same types and codes."""
    for table in (train, test):
        if not len(table):
            raise InputError(f"{table.origin} has no data rows. {table.hint}")
    if train.numbered != test.numbered:
        raise InputError(f"Only one of {train.origin} and {test.origin} is in LIBSVM's format.")
    # Joined to a column of text, a typed file's numbers are written with a point.
    marks = ["." if table.typed else table.decimal for table in (train, test)]
    if set(marks) == {".", ","}:
        raise InputError(
            f"{train.origin} has the decimal mark '{marks[0]}' but {test.origin} has "
            f"'{marks[1]}'. Save both alike."
        )
    same_matrix = train.names == test.names and train.arrays.keys() == test.arrays.keys()
    if not train.numbered and not same_matrix:
        train, test = train.dense(), _with_columns_of(train, test.dense())
    notes = [f"In the test file: {note}" for note in test.notes if note not in train.notes]
    if train.numbered and uses_index_zero(train) != uses_index_zero(test):
        notes.append(f"{WARNING}only one file has a feature 0. Both must number features alike.")
    return replace(
        stack([train, test]),
        test_start=len(train),
        decimal=train.decimal or test.decimal,
        typed=train.typed and test.typed,
        notes=(*train.notes, *notes),
    )


def _with_columns_of(train: Table, test: Table) -> Table:
    """The test file's columns under the training file's names."""
    if train.named and test.named:
        found = match_names(test, train.names)
    elif len(train.names) == len(test.names):
        found = dict(zip(train.names, test.names, strict=True))
    else:
        raise InputError(
            f"{test.origin} has {len(test.names)} columns and {train.origin} has "
            f"{len(train.names)}. Without two headers they are matched by position. {test.hint}"
        )
    if absent := [name for name, match in found.items() if match is None]:
        raise InputError(
            f"The test file {test.origin} lacks {some_of(absent)}. It needs every column of "
            f"{train.origin}, the label too. {test.hint}"
        )
    arrays = {name: test.column(match) for name, match in found.items() if match}
    return replace(test, names=train.names, arrays=arrays)
