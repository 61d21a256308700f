"""Every type of column is used rightly, or refused by name."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_iris

from harness import TunedSVC
from harness.api.sources import InMemory, dataset_node

START = pd.Timestamp("2024-01-01")


def load(X, y=None, groups=None, **keys):
    node = dataset_node(X, y, groups) | keys
    del node["_target_"]
    return InMemory(**node).load()[0]


def typed_as(dtype):
    return lambda codes: codes.astype(dtype)


def each(function, dtype=None):
    return lambda codes: pd.Series([function(int(code)) for code in codes], dtype=dtype)


def dates(codes):
    return START + pd.to_timedelta(codes, "D")


NUMBERS = [
    *(f"{kind}{bits}" for kind in ("int", "uint", "Int", "UInt") for bits in (8, 16, 32, 64)),
    *("float16", "float32", "float64", "longdouble", "Float32", "Float64", "object"),
    *("int32[pyarrow]", "double[pyarrow]", "Sparse[int]", "Sparse[float]"),
]
# Each turns whole numbers into a column of its type, one value for each number.
USED = {
    **{dtype: typed_as(dtype) for dtype in (*NUMBERS, "category", "str")},
    **{dtype: each("v{}".format, dtype) for dtype in ("string", "string[python]")},
    "arrow text": each("v{}".format, pd.ArrowDtype(pa.large_string())),
    "arrow categories": each(str, pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))),
    "decimal": each(decimal.Decimal),
    "past 64 bits": each(lambda code: (code + 1) * 2**70, object),
    "bytes": each(lambda code: b"v%d" % code),
    "mixed": each(lambda code: f"v{code}" if code else 0.5),
    "mixed categories": each(lambda code: f"v{code}" if code else 0.5, "category"),
    "cut": lambda codes: pd.cut(codes, [-1, 0.5, 1.5, 2.5, 9]),
    "labelled cut": lambda codes: pd.cut(codes, [-1, 0.5, 1.5, 2.5, 9], labels=list("abcd")),
    "interval": each(lambda code: pd.Interval(code, code + 1)),
    "tuple categories": each(lambda code: (code, "a"), "category"),
    "datetime": dates,
    "zoned datetime": lambda codes: dates(codes).dt.tz_localize("UTC"),
    "date categories": lambda codes: dates(codes).astype("category"),
    "period": lambda codes: dates(codes).dt.to_period("D"),
    "timedelta": lambda codes: pd.to_timedelta(codes, "s"),
    "time": each(datetime.time),
}
REFUSED = {
    "complex": typed_as(complex),
    "list": each(lambda code: [code]),
    "dict": each(lambda code: {"a": code}),
}
SEEDED = settings(max_examples=3, derandomize=True, deadline=None, database=None)


def random_codes(seed):
    return pd.Series(np.random.default_rng(seed).permutation(np.arange(24) % 4))


def same_partition(found, codes):
    return pd.factorize(found)[0].tolist() == pd.factorize(codes)[0].tolist()


@pytest.mark.parametrize("dtype", USED)
@SEEDED
@given(seed=st.integers(0, 2**32), gap=st.integers(0, 23))
def test_a_column_keeps_its_values_and_its_gaps(dtype, seed, gap):
    codes = random_codes(seed)
    column = USED[dtype](codes)
    as_label = load(np.linspace(0, 1, 24), column)
    assert same_partition(as_label.y, codes)

    with_gap = column.drop(gap).reindex(codes.index)
    (values,) = load(pd.DataFrame({"v": with_gap}), np.arange(24) % 2).X.T
    assert same_partition(values, codes.mask(codes.index == gap))
    if dtype in NUMBERS:
        np.testing.assert_array_equal(np.delete(values, gap), codes.drop(gap))


@pytest.mark.parametrize("dtype", REFUSED)
def test_what_is_no_number_or_category_is_refused_by_name(dtype):
    column = REFUSED[dtype](random_codes(0))
    with pytest.raises(ValueError, match=r"Column 'v' .* has the type"):
        load(pd.DataFrame({"u": 1.5, "v": column}), np.arange(24) % 2)
    with pytest.raises(ValueError, match=r"Column 'y' .* has the type"):
        load(np.linspace(0, 1, 24), column)


def test_many_dates_are_no_categories():
    X = pd.DataFrame({"u": np.linspace(0, 1, 24), "when": dates(pd.Series(range(24)))})
    with pytest.raises(ValueError, match=r"'when' .* holds dates"):
        load(X, np.arange(24) % 2)
    assert load(X, np.arange(24) % 2, drop="when").X.shape == (24, 1)


def test_cut_columns_are_the_categories_that_they_print_as():
    X, y = load_iris(return_X_y=True, as_frame=True)
    cut = X.iloc[:, 2:].apply(pd.cut, bins=3)
    assert load(cut, y).hash == load(cut.astype(str), y).hash


def test_polars_frames_mean_what_pandas_frames_mean():
    columns = {"size": [0.5, None, 2, 7] * 6, "colour": ["r", "g", None] * 8, "kind": [0, 1] * 12}
    frame = pl.DataFrame(columns, strict=False).cast({"colour": pl.Categorical})
    expected = load(pd.DataFrame(columns), target="kind")
    for found in (load(frame, target="kind"), load(frame.drop("kind"), frame["kind"])):
        assert (found.hash, found.columns) == (expected.hash, expected.columns)


@pytest.mark.parametrize("value", [1e200, -1.7e308, 10**400], ids=["float", "negative", "integer"])
def test_a_huge_value_is_named_at_once(value):
    X = pd.DataFrame({"u": 1.5, "v": pd.Series([1, 2, value, 4] + [5] * 20, dtype=object)})
    with pytest.raises(ValueError, match=r"Column 'v' .* in row 3"):
        load(X, np.arange(24) % 2)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_tuned_svc_names_a_huge_value_too(form):
    X = np.ones((24, 2))
    X[2, 1] = 1e200
    with pytest.raises(ValueError, match=r"Column '1' has 1e\+200 in row 3"):
        TunedSVC().fit(form(X), np.arange(24) % 2)
