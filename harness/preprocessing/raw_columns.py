"""For a user's pipeline that picks and encodes the columns itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from harness.arrays import Features, Ints
from harness.data.dataset import Column, WithDocuments
from harness.preprocessing.step import Step


def estimator_text(estimator: Any) -> str:
    """An estimator's identity in a Cell's id: its class, and the parameters that were changed."""
    with config_context(print_changed_only=True):
        return " ".join(estimator.__repr__(N_CHAR_MAX=10**9).split())


def first_step(estimator: Any) -> Any:
    return first_step(estimator[0]) if isinstance(estimator, Pipeline) else estimator


def holds_pipeline(estimator: Any) -> bool:
    """Whether it brings its own preprocessing, by itself or inside a search or an ensemble."""
    return any(isinstance(each, Pipeline) for each in parts_of(estimator))


def imputes(estimator: Any) -> bool:
    return any(type(each).__module__.startswith("sklearn.impute") for each in parts_of(estimator))


def learns_target(transformer: Any) -> bool:
    parts = [each for each in parts_of(transformer) if isinstance(each, BaseEstimator)]
    # A filter such as SelectKBest requires no target, but its usual score functions do.
    return any(get_tags(x).target_tags.required or hasattr(x, "score_func") for x in parts)


def parts_of(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params(deep=True).values()]


def takes_one_text(estimator: Any) -> bool:
    return isinstance(first_step(estimator), CountVectorizer | HashingVectorizer)


def takes_raw_columns(estimator: Any) -> bool:
    """Whether it begins with a step that could do nothing with an array of numbers."""
    if not isinstance(first := first_step(estimator), ColumnTransformer):
        return takes_one_text(estimator)
    chosen = (columns for _, _, columns in first.transformers)
    return any(callable(each) or np.asarray(each).dtype.kind in "UO" for each in chosen)


@dataclass
class RawColumns(Step):
    """The rows as a DataFrame with the user's names, or the texts of the only text column."""

    columns: Sequence[Column]
    one_text: bool

    mixes_columns = True  # what the pipeline makes of them is not known

    def fit_transform(self, X: Features, y: Ints) -> Any:
        return self.transform(X)

    def transform(self, rows: Features) -> Any:
        X, values = rows.X if isinstance(rows, WithDocuments) else rows, dict[str, Any]()
        for position, column in enumerate(self.columns):
            if column.is_text:
                values[column.name] = rows.texts(position)
            elif column.categories is None:
                values[column.name] = X[:, position]
            else:
                codes = np.nan_to_num(X[:, position], nan=-1).astype(int)
                values[column.name] = np.array([*column.categories, np.nan], dtype=object)[codes]
        frame = pd.DataFrame(values)
        return frame[the_text(self.columns)[0]].fillna("") if self.one_text else frame

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        return list(inputs)


def the_text(columns: Sequence[Column]) -> list[str]:
    """The text columns or, if there are none, all."""
    return [c.name for c in columns if c.is_text] or [column.name for column in columns]
