"""What is particular to workbooks, Parquet, ARFF and LIBSVM, and the limits."""

import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from harness.data.dataset import Column
from harness.data.files.source import File
from harness.data.limits import LIMITS
from harness.errors import InputError


def workbook(**sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=name, index=False)
    return file.getvalue()


def test_sheets(load):
    content = workbook(
        About={"Read me": ["Two sheets follow."]},
        First={"x": [1.5, 2], "class": [1, 2]},
        Second={"x": [3, 4.5], "class": ["01", "1"]},
    )
    first = load(content)
    assert first.classes == ("1", "2")
    assert "sheet 'First'" in first.notes[0]
    assert load(content, sheet="Second").classes == load(content, sheet=3).classes == ("01", "1")
    with pytest.raises(InputError, match="Did you mean 'Second'"):
        load(content, sheet="Secnd")


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_number_cells_beside_text_with_a_decimal_comma(load, decimal):
    content = workbook(Data={"x": ["1,5", 1.234, "2,5", 3], "class": list("abba")})
    assert load(content, decimal=decimal).X.ravel().tolist() == [1.5, 1.234, 2.5, 3]


def test_parquet_beside_a_test_file_with_a_decimal_comma(load, write):
    content = pd.DataFrame({"x": [1.234, 2], "class": ["a", "b"]}).to_parquet()
    with pytest.raises(InputError, match="decimal mark"):
        load(content, test_path=write("x;class\n3,5;a\n4,5;b\n", "test"))


def test_libsvm_files_that_count_from_0_and_from_1(load, write):
    dataset = load("1 1:1 2:5\n0 1:2\n", test_path=write("1 0:1 1:5\n0 0:2\n", "test"))
    assert any("only one file has a feature 0" in note for note in dataset.notes)


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded(load):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file)
    with pytest.raises(InputError, match=r"row 1,048,576.*past the limit"):
        load(file.getvalue())


def test_parquet_keeps_its_types(load):
    frame = pd.DataFrame(
        {
            "zip": ["01", "02"] * 3,
            "ok": [True, False, None] * 2,
            "grade": pd.Categorical([3, 1, 1, 3, 3, 1]),
            "n": pd.array([1, None, 7, 1, 2, 2], dtype="Int64"),
            "when": pd.date_range("2024-01-01", periods=6),
            "tags": [[1]] * 6,
            "class": ["NA", "EU"] * 3,
        },
        index=list("uvwxyz"),
    )
    dataset = load(frame.to_parquet(), categorical="grade")
    assert dataset.columns == (
        Column("zip", ("01", "02")),
        Column("ok", ("False", "True")),
        Column("grade", ("1", "3")),
        Column("n"),
    )
    assert dataset.classes == ("EU", "NA")
    assert [name for name, _ in dataset.left_out] == ["when", "tags", "__index_level_0__"]


ARFF = """% a comment
@RELATION\tsome plants
@ATTRIBUTE\t'leaf length'\tINTEGER [0,9]
@attribute grade {1, 2, 3, 4}
@attribute seen date "yyyy-MM-dd"
@attribute kind{NA,'b c',unused}
@data
1.5, 1, 2024-01-01, NA
?, 3, 2024-01-02, 'b c'
2, ?, 2024-01-03, ?
"""


def test_arff_declares_its_types_and_label(load):
    dataset = load(ARFF)
    assert dataset.columns == (Column("leaf length"), Column("grade", ("1", "3")))
    np.testing.assert_array_equal(dataset.X, [[1.5, 0], [np.nan, 1]])
    assert (dataset.target, dataset.classes) == ("kind", ("NA", "b c"))


@pytest.mark.parametrize(
    ("line", "fault"),
    [("1,9,?,NA", "does not declare"), ("x,1,?,NA", "a word"), ("1%,1", "not one value")],
)
def test_a_bad_arff_line_is_named(load, line, fault):
    with pytest.raises(InputError, match=f"Line 11 .*{fault}"):
        load(ARFF + line)


def random_sparse(width, seed=0):
    X = sparse.random(30, width, density=min(0.5, 20 / width), format="lil", rng=seed)
    X[0, 0] = X[1, -1] = 1
    X[2] = 0
    return sparse.csr_matrix(np.round(X.toarray(), 6)), np.arange(30) % 2


def sparse_arff(X, y):
    head = "".join(f"@attribute w{i} numeric\n" for i in range(X.shape[1]))
    rows = (
        [f"{i} {value}" for i, value in zip(row.indices, row.data, strict=True)]
        + [f"{X.shape[1]} spam"] * label  # the first declared value is left implicit
        for row, label in zip(X, y, strict=True)
    )
    data = "".join(f"{{{','.join(row)}}}\n" for row in rows)
    return f"@relation r\n{head}@attribute kind {{ham,spam}}\n@data\n{data}"


@pytest.mark.parametrize("width", [6, 50_000])
@pytest.mark.parametrize("form", ["libsvm from 0", "libsvm from 1", "arff"])
def test_sparse_formats_stay_sparse_only_when_wide(load, form, width):
    X, y = random_sparse(width, seed=len(form))
    file = io.BytesIO()
    dump_svmlight_file(X, y, file, zero_based=form.endswith("0"))
    dataset = load(sparse_arff(X, y) if form == "arff" else file.getvalue())
    assert sparse.issparse(dataset.X) == (width > 6)
    assert (sparse.csr_matrix(dataset.X) != X).nnz == 0
    assert dataset.y.tolist() == y.tolist()
    assert len(dataset.columns) == width
    if width > 6:
        assert (dataset.X.indices.dtype, dataset.X.dtype) == (np.int32, np.float64)


def test_a_missing_value_makes_sparse_data_dense(load):
    dataset = load(sparse_arff(*random_sparse(1_100)) + "{3 ?}\n")
    assert np.argwhere(np.isnan(dataset.X)).tolist() == [[30, 3]]


def test_libsvm_has_its_label_first(load):
    text = "a 1:1 2:3\nb 2:4\n"
    assert load(text, target="1").classes == ("a", "b")
    with pytest.raises(InputError, match="label first"):
        load(text, target="2")


def test_libsvm_labels_are_as_typed_and_a_test_file_may_be_wider(load, write):
    test = write("1 3:7\n-1 1:2 # a comment\n", "test")
    dataset = load("+1 1:0.5\n-1 2:4\n", test_path=test)
    assert (dataset.classes, dataset.y.tolist()) == (("-1", "+1"), [1, 0, 1, 0])
    assert dataset.X.tolist() == [[0.5, 0, 0], [0, 4, 0], [0, 0, 7], [2, 0, 0]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 2:1 1:3", "Line 3 "),
        ("1 1:x", "Line 3 "),
        ("1,2 1:1", "Line 3 .*several labels"),
        ("1 1:inf", "'inf' in row 3"),
        ("1 1999999999:1", "limit of 2,000,000 columns"),
    ],
)
def test_a_bad_libsvm_line_is_refused(load, line, message):
    with pytest.raises(InputError, match=message):
        load(f"1 1:0.5\n0 2:4\n{line}\n")


@pytest.mark.parametrize(
    ("unit", "limit"),
    [("bytes", 500), ("rows", 99), ("columns", 9), ("cells", 999), ("classes", 3)],
)
def test_limits(load, monkeypatch, unit, limit):
    text = "colour,class\n" + "".join(f"c{i % 10},k{i % 4}\n" for i in range(100))
    content = gzip.compress(text.encode())
    assert len(content) < 500 < len(text)
    assert len(load(content)) == 100
    monkeypatch.setitem(LIMITS, unit, limit)
    with pytest.raises(InputError, match=f"past the limit of {limit} {unit}"):
        load(content)


def test_of_very_many_libsvm_indices_only_those_in_use_are_features(tmp_path):
    lines = (f"{k % 2} 3:{k % 7} 1999999:{k % 5 + 1}\n" for k in range(40))
    (tmp_path / "hashed").write_text("".join(lines))
    (data,) = File(path=str(tmp_path / "hashed")).load()
    assert [column.name for column in data.columns] == ["3", "1999999"]
    assert data.X[:, 1].tolist() == [k % 5 + 1 for k in range(40)]
