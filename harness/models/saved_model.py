"""What a saved model holds: all that leads from a table of raw rows to labels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from harness.arrays import Features, Floats
from harness.data.dataset import Column, Kind, WithDocuments
from harness.data.files.new_rows import new_rows
from harness.data.tables.letter_case import Case
from harness.data.tables.table import Table
from harness.data.tables.typed import frame_table
from harness.errors import InputError
from harness.kernels.kernel import row_blocks
from harness.learners.pipeline import Pipeline
from harness.learners.probabilities import PairSigmoids
from harness.models.familiarity import Familiarity
from harness.models.noise import Curve, typical_misses
from harness.models.plain_data import FORMAT, ScoreSoftmax, plain, restored
from harness.results.files import require_readable
from harness.results.method import METHOD
from harness.results.migrate import migrated
from harness.scoring.decision import Decision
from harness.scoring.targets import LogScale, NormalRows

_LARGEST = float(np.finfo(np.float32).max)  # scikit-learn's trees compute in single precision


@dataclass(frozen=True, eq=False)
class SavedModel:
    """MLflow calls `predict`. It and its siblings take a DataFrame, whose columns are matched by
    name, or a matrix that has exactly `columns`.

    Saved models name this class by its module, so it can never move.
    """

    pipeline: Pipeline
    columns: tuple[Column, ...]
    classes: tuple[str, ...]
    kind: Kind
    is_sparse: bool  # it was trained on sparse rows, which are neither shifted nor imputed
    missing: tuple[str, ...]  # the `dataset.missing` of its training data
    calibration: PairSigmoids | ScoreSoftmax | None
    positive: int | None  # of two classes, as in its Task
    miss_cost: float
    relabel: tuple[tuple[Any, Any], ...]  # the `dataset.relabel` of its training data
    ranges: Floats | None  # (2, columns): the least and the largest training value
    # For regression: how far the nested loop's predictions were off, in ascending order and in
    # units of what the curves of the `noise` give for each row.
    misses: Floats | None
    noise: tuple[Curve, ...]
    familiarity: Familiarity | None
    # The numbers that mean "no label". None if its training data was not searched for any.
    target_marks: tuple[float, ...] | None
    case: Case  # the `dataset.case` of its training data
    method: int = METHOD

    def __getstate__(self) -> dict[str, Any]:
        return {"format": FORMAT} | {name: plain(value) for name, value in vars(self).items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        require_readable(state["format"], FORMAT, "The model")  # MLflow's loader comes here too
        state = migrated("model", state, state["format"], FORMAT)
        vars(self).update({key: restored(value) for key, value in state.items() if key != "format"})

    @property
    def is_novelty(self) -> bool:
        return isinstance(self.pipeline.class_map, NormalRows)

    def predict(self, data: Any) -> NDArray[Any]:
        return self.labels(self.decide(self._encoded(data))[0])

    def decision_function(self, data: Any) -> Floats:
        """Class scores, (rows, classes)."""
        return self.decide(self._encoded(data))[1]

    def predict_proba(self, data: Any) -> Floats:
        return self.probabilities(self._encoded(data))

    def without_marks(self) -> "SavedModel":
        """For `dataset.marks=none`: it takes every number as it stands."""
        columns = tuple(replace(column, marks=()) for column in self.columns)
        return replace(self, columns=columns, target_marks=None)

    def require_calibration(self) -> PairSigmoids | ScoreSoftmax:
        if not self.classes:
            raise InputError("A model of a number has no probabilities. It has --interval.")
        if self.is_novelty:
            raise InputError("A model of novelty has no probabilities. It has --scores.")
        if self.calibration is None:
            raise InputError("This model has no probabilities. Fit it again with --probabilities.")
        return self.calibration

    def require_familiarity(self) -> Familiarity:
        if self.familiarity is None:
            raise InputError(
                "This model cannot tell unusual rows. That needs a column of numbers or "
                "categories, and a model that this version of svm-harness fitted."
            )
        return self.familiarity

    def interval(self, X: Features, predicted: Floats, level: float) -> tuple[Floats, Floats]:
        """The lower and the upper ends, for rows as `encode` gives them."""
        rows = X.X if isinstance(X, WithDocuments) else X
        half = self.conformal_quantile(level) * typical_misses(self.noise, rows, predicted)
        least = 0 if isinstance(self.pipeline.class_map, LogScale) else -np.inf
        return np.maximum(predicted - half, least), predicted + half

    def conformal_quantile(self, level: float) -> float:
        if self.misses is None:
            raise InputError("--interval is for a model of a number, and this one has classes.")
        if (rank := math.ceil(level * (len(self.misses) + 1) - 1e-9)) > len(self.misses):
            raise InputError(
                f"{len(self.misses)} rows are too few for --interval {level:g}. Lower it."
            )
        return float(self.misses[rank - 1])

    def labels(self, codes: NDArray[Any]) -> NDArray[Any]:
        return np.array(self.classes, dtype=object)[codes] if self.classes else codes

    def decide(self, X: Features) -> tuple[NDArray[Any], Floats]:
        """Predictions and class scores for rows as `encode` gives them."""
        n_rows, n_classes = X.shape[0], len(self.classes)
        codes = np.empty(n_rows, dtype=np.int64 if n_classes else float)
        scores = np.empty((n_rows, n_classes or 1))
        for rows, decision in self.decisions(X):
            codes[rows], scores[rows] = decision.predicted, decision.scores
        return codes, scores

    def probabilities(self, X: Features) -> Floats:
        calibration, found = self.require_calibration(), np.empty((X.shape[0], len(self.classes)))
        for rows, decision in self.decisions(X):
            found[rows] = calibration.probabilities(decision)
        return found

    def decisions(self, X: Features) -> Iterator[tuple[slice, Decision]]:
        """A block of rows at a time, so that memory is bounded."""
        one_hot = sum(len(column.categories or "1") for column in self.columns)
        for rows in row_blocks(X.shape[0], one_hot + len(self.classes) ** 2):
            with np.errstate(over="ignore", invalid="ignore"):
                decision = self.pipeline.decide(X[rows])
            if not np.isfinite(decision.scores).all():
                raise InputError(
                    "A row's values are so large that the kernel overflows. Check them."
                )
            yield rows, decision

    def read(
        self, table: Table, missing: Sequence[str] = (), notes: dict[str, list[str]] | None = None
    ) -> pd.DataFrame:
        """Its columns of the table, as training meant them. `missing` adds to its own marks."""
        # Up to method 2 a sheet's percentages had no unit, so their size cannot tell what it was.
        ranges = self.ranges if self.method > 2 else None
        return new_rows(table, self.columns, [*self.missing, *missing], self.kind, notes, ranges)

    def encode(self, rows: pd.DataFrame) -> Features:
        """A Dataset's X, from rows as `read` gives them."""
        if self.kind == "strings":
            return rows.to_numpy(dtype=object, na_value="")
        # An unseen category gets −1, which no training row has, and a missing one stays NaN.
        codes = {
            name: np.where(rows[name].isna(), np.nan, pd.Index(known).get_indexer(rows[name]))
            for name, known in ((column.name, column.categories) for column in self.columns)
            if known is not None
        }
        documents: list[str] = []
        for name in (column.name for column in self.columns if column.is_text):
            codes[name] = np.arange(len(rows), dtype=float) + len(documents)
            documents += rows[name].fillna("").tolist()
        X = pd.DataFrame(dict(rows.items()) | codes) if codes else rows
        values = X.to_numpy(dtype=float)
        if len(huge := np.argwhere(abs(values) > _LARGEST)):
            row, column = huge[0]
            raise InputError(
                f"Column '{self.columns[column].name}' has {values[row, column]:g} in row "
                f"{rows.index[row] + 1}, past the limit of {_LARGEST:.1e}. Correct it."
            )
        if any(column.is_text for column in self.columns):
            return WithDocuments(values, np.array(documents, dtype=object))
        return sparse.csr_matrix(np.nan_to_num(values)) if self.is_sparse else values

    def _encoded(self, data: Any) -> Features:
        if not isinstance(data, pd.DataFrame):
            if np.ndim(data) != 2 or np.shape(data)[1] != len(self.columns):
                raise InputError(
                    f"The model takes a DataFrame, or a matrix with {len(self.columns):,} columns, "
                    f"not one of shape {np.shape(data)}."
                )
            if self.is_sparse:
                X = sparse.csr_matrix(data, dtype=float, copy=True)
                X.data[np.isnan(X.data)] = 0
                return X
            data = pd.DataFrame(data, columns=[column.name for column in self.columns])
        return self.encode(self.read(frame_table(data)))
