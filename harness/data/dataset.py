"""A Dataset: features, labels and provenance. It is never scaled or imputed."""

import hashlib
import json
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from harness.arrays import Features, Floats, Ints
from harness.data.folds import Split
from harness.data.limits import LARGEST_VALUE
from harness.errors import InputError

Kind = Literal["vectors", "strings", "graphs"]
_LARGEST_TARGET = 1e60  # intervals take the fourth powers of errors


@dataclass(frozen=True)
class Column:
    """A feature. In X a categorical one holds positions in `categories`; NaN is a missing cell."""

    name: str
    categories: tuple[str, ...] | None = None
    unit: str | None = None  # what its numbers were written with, such as % or kg
    is_text: bool = False  # in X it holds positions in the Dataset's `documents`
    origin: str | None = None  # of a preprocessed feature: the column that it comes from
    marks: tuple[float, ...] = ()  # numbers such as -999 that are read as missing in it
    ignores_case: bool = False  # some of its categories were spelt in several cases

    @property
    def is_numeric(self) -> bool:
        return self.categories is None and not self.is_text


@dataclass(frozen=True)
class TimeColumn:
    name: str
    is_date: bool  # its values are seconds since 1970
    gap: int = 0  # `cv.gap`
    is_found: bool = False  # the table showed it, and the user did not name it


@dataclass(frozen=True, eq=False)
class WithDocuments:
    """Rows of X beside the texts that their text columns point to."""

    X: Floats
    documents: NDArray[Any]

    def __getitem__(self, rows: Any) -> "WithDocuments":
        return WithDocuments(self.X[rows], self.documents)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.X.shape

    def texts(self, column: int) -> list[str]:
        codes = self.X[:, column].tolist()
        return ["" if math.isnan(code) else self.documents[int(code)] for code in codes]


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Features
    y: NDArray[Any]  # positions in `classes` or, if there are none, a numeric target's values
    classes: tuple[str, ...]  # in the order of `encode_labels`, which breaks ties
    columns: tuple[Column, ...]
    rows: Ints  # each row's 0-based place in the source, before any was dropped or sampled
    kind: Kind = "vectors"
    target: str = "class"
    target_marks: tuple[float, ...] = ()  # as `Column.marks`
    groups: Ints | None = None  # rows of one group stay on one side of every split
    groups_are_copies: bool = False  # and not subjects
    n_copies: int = 0  # rows that are kept with an earlier twin
    times: Floats | None = None
    time: TimeColumn | None = None
    documents: NDArray[Any] | None = None  # the distinct texts of all text columns
    row_weights: Floats | None = None  # all are above 0
    # Where they come from. Then their mean is 1. `TunedSVC` names none, and takes them as given.
    weight: str | None = None
    splits: tuple[Split, ...] | None = None  # outer folds that the source dictates
    has_protocol: bool = False  # they are a published task's, which nothing may add to
    tested_on: str = ""  # says what was chosen for the folds, and which key undoes it
    source: str = ""
    credit: str = ""
    notes: tuple[str, ...] = ()  # what the user should know about how the source was read
    n_source_rows: int | None = None  # before any was dropped or sampled; None if none was
    bayes_error: float | None = None
    left_out: tuple[tuple[str, str], ...] = ()  # (column, reason) for each column that is not used
    # For novelty one class is enough, and `target` is empty if there is no label. Once `y` says
    # normal or novel, `labels` holds positions among the source's classes, the normal one first.
    is_novelty: bool = False
    labels: Ints | None = None
    label_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.is_regression:
            _require_varied(self)
        elif len(self.classes) < (1 if self.is_novelty else 2):
            found = f"only the class '{self.classes[0]}'" if self.classes else "no labelled rows"
            raise InputError(
                f"Dataset '{self.name}' has {found} in '{self.target}'. "
                "Classification needs at least two classes. To tell whether new rows are like "
                "these, set task=novelty."
            )
        check_magnitudes(self.X, self.columns, lambda row: f"row {self.rows[row] + 1}")

    def __len__(self) -> int:
        return len(self.y)

    @property
    def is_regression(self) -> bool:
        return self.y.dtype.kind == "f"

    @property
    def is_sparse(self) -> bool:
        """Whether its features are: words give sparse ones too."""
        return self.documents is not None or sparse.issparse(self.X)

    @property
    def n_groups(self) -> int | None:
        """Of subjects. Copies stay together too, but are none."""
        if self.groups is None or self.groups_are_copies:
            return None
        return len(np.unique(self.groups))

    @property
    def inputs(self) -> Features:
        """X as the preprocessing takes it."""
        return self.X if self.documents is None else WithDocuments(self.X, self.documents)

    def weights_of(self, rows: Ints) -> Floats | None:
        return None if self.row_weights is None else self.row_weights[rows]

    def weights_to_fit(self, rows: Ints) -> Floats | None:
        """With the mean 1 in every fit, so that C means what it does without weights."""
        weights = self.weights_of(rows)
        return weights / weights.mean() if weights is not None and self.weight else weights

    @property
    def class_totals(self) -> Floats:
        """Each class's rows or, if they have weights, the sum of those."""
        return np.bincount(self.y, self.row_weights, len(self.classes)).astype(float)

    @cached_property
    def hash(self) -> str:
        """Covers all that can change a Result, and no name or path."""
        digest = hashlib.sha256()
        categories = [column.categories for column in self.columns]
        digest.update(json.dumps([self.kind, self.X.shape, self.classes, categories]).encode())
        parts: list[Any]
        if sparse.issparse(self.X):
            parts = [self.X.data, self.X.indices, self.X.indptr]
        elif self.X.dtype == object:
            digest.update(repr(self.X.tolist()).encode())
            parts = []
        else:
            # NaN has many bit patterns, and zero has two.
            parts = [np.where(np.isnan(self.X), np.inf, self.X + 0.0)]
        parts += [self.y, self.rows, [] if self.groups is None else self.groups]
        parts += [] if self.times is None else [self.times]
        if self.row_weights is not None:
            digest.update(b"weights")
            parts.append(self.row_weights)
        if self.labels is not None:
            digest.update(json.dumps(self.label_names).encode())
            parts.append(self.labels)
        if self.documents is not None:
            is_text = [column.is_text for column in self.columns]
            digest.update(json.dumps([is_text, self.documents.tolist()]).encode())
        for part in parts:
            digest.update(np.ascontiguousarray(part, dtype="<f8").data)
        return digest.hexdigest()[:32]

    def sample(self, max_rows: int, seed: int) -> "Dataset":
        """A seeded stratified sample in the source's order. Every class keeps a row."""
        if max_rows >= len(self):
            return self
        if max_rows < len(self.classes):
            raise InputError(
                f"dataset.max_rows={max_rows} cannot hold the {len(self.classes)} classes of "
                f"'{self.name}'. Raise it."
            )
        return self.take(np.sort(stratified_order(strata(self.y), seed)[:max_rows]))

    def take(self, kept: Ints) -> "Dataset":
        """`kept` are positions, ascending."""
        return replace(
            self,
            X=self.X[kept],
            y=self.y[kept],
            rows=self.rows[kept],
            n_source_rows=self.n_source_rows or len(self),
            groups=None if self.groups is None else self.groups[kept],
            times=None if self.times is None else self.times[kept],
            row_weights=self.weights_to_fit(kept),
            labels=None if self.labels is None else self.labels[kept],
            splits=self.splits and tuple(_within(split, kept) for split in self.splits),
        )


class Source(Protocol):
    """What a YAML in conf/dataset names as its `_target_`."""

    def load(self) -> Sequence[Dataset]: ...


def _require_varied(dataset: Dataset) -> None:
    subject, spread = f"The target '{dataset.target}' of '{dataset.name}'", np.ptp(dataset.y)
    if not spread:
        raise InputError(
            f"{subject} is {dataset.y[0]:g} in every row: there is nothing to predict."
        )
    if not 1 / _LARGEST_TARGET < spread < _LARGEST_TARGET:
        raise InputError(
            f"{subject} spans {spread:g}, and must span from {1 / _LARGEST_TARGET:g} to "
            f"{_LARGEST_TARGET:g}. Correct it, or give it in other units."
        )


def check_magnitudes(X: Features, columns: Sequence[Column], place: Callable[[int], str]) -> None:
    """Refuse a value that overflows once it is squared. `place` names a row for the message."""
    values = X.data if sparse.issparse(X) else X
    if values.dtype != np.float64 or not values.size:
        return
    largest = max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    if largest > LARGEST_VALUE:
        row, column = (int(found[0]) for found in (abs(X) > LARGEST_VALUE).nonzero())
        value = float(X[row, column])
        raise InputError(
            f"Column '{columns[column].name}' has {value} in {place(row)}, past the limit of "
            f"{LARGEST_VALUE}. Correct it, or read it as missing with dataset.missing={value}"
        )


def strata(y: NDArray[Any]) -> Ints:
    """What samples and folds keep the shares of. A numeric target has one stratum."""
    return np.zeros(len(y), dtype=np.int64) if y.dtype.kind == "f" else y


def stratified_order(y: Ints, seed: int) -> Ints:
    """A shuffled order of the rows, every beginning of which has about the classes' shares."""
    # Spread each shuffled class evenly over [0, 1), then take the lowest places first.
    rng, place = np.random.default_rng(seed), np.empty(len(y))
    for label, count in enumerate(np.bincount(y)):
        rank = rng.permutation(count)
        place[y == label] = np.where(rank == 0, 0, (rank + 0.5) / max(count, 1))
    return np.argsort(place, kind="stable")


def with_words(dataset: Dataset, names: Collection[str]) -> Dataset:
    """Makes text columns of these categorical ones."""
    if not names:
        return dataset
    X, columns, documents = dataset.X.copy(), list(dataset.columns), list[str]()
    for position, column in enumerate(dataset.columns):
        if column.name in names:
            X[:, position] += len(documents)
            documents += column.categories or ()
            columns[position] = Column(column.name, is_text=True)
    return replace(dataset, X=X, columns=tuple(columns), documents=np.array(documents, object))


def _within(split: Split, kept: Ints) -> Split:
    train, test = (np.flatnonzero(np.isin(kept, side)) for side in (split.train, split.test))
    return replace(split, train=train, test=test)


def encode_labels(labels: Iterable[Any]) -> tuple[Ints, tuple[str, ...]]:
    """Codes and sorted class names. Labels stay text, but sort as numbers if all are numbers."""
    texts = [str(label) for label in labels]
    classes = sorted(set(texts))
    try:
        if all(math.isfinite(float(name)) for name in classes):
            classes.sort(key=float)
    except ValueError:
        pass
    codes = {name: code for code, name in enumerate(classes)}
    return np.array([codes[text] for text in texts], dtype=np.int64), tuple(classes)


def encode_features(frame: pd.DataFrame) -> tuple[Features, tuple[Column, ...]]:
    """X and its columns. A column of a numeric dtype is numeric; any other is categorical."""
    X = np.empty(frame.shape)
    columns = []
    for position, (name, values) in enumerate(frame.items()):
        if pd.api.types.is_numeric_dtype(values):
            X[:, position] = values.to_numpy(dtype=float, na_value=np.nan)
            columns.append(Column(str(name)))
        else:
            codes, categories = pd.factorize(values.astype("string"), sort=True)
            X[:, position] = np.where(codes < 0, np.nan, codes)
            columns.append(Column(str(name), tuple(categories)))
    return X, tuple(columns)


def from_frame(name: str, frame: pd.DataFrame, labels: Iterable[Any], **fields: Any) -> Dataset:
    """A Dataset from typed feature columns. `fields` are further fields of Dataset, and
    `is_regression`."""
    columns: tuple[Column, ...]
    if fields.get("kind") == "strings":
        X, columns = frame.to_numpy(dtype=object, na_value=""), (Column(str(frame.columns[0])),)
    else:
        X, columns = encode_features(frame)
    is_number = fields.pop("is_regression", False)
    y, classes = (np.array(labels, dtype=float), ()) if is_number else encode_labels(labels)
    fields.setdefault("rows", np.arange(len(y)))
    return Dataset(name, X, y, classes, columns, **fields)
