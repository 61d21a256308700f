"""Reading rows to predict, with a model's columns and types."""

import numpy as np
import pandas as pd
import pytest

from harness.data.dataset import Column
from harness.data.files import dialect
from harness.data.files.dialect import Dialect
from harness.data.files.new_rows import new_rows, read_pieces
from harness.errors import InputError

COLUMNS = [Column("size"), Column("zip", ("01", "02"))]
EXPECTED = pd.DataFrame({"size": [1.5, np.nan, 3], "zip": ["01", "07", None]})
ARFF = "@relation r\n@attribute zip string\n@attribute size real\n@data\n01,1.5\n07,?\n?,3\n"


def read(path, columns=COLUMNS, dialect=None, missing=None, kind="vectors"):
    pieces = read_pieces(path, columns, dialect)
    return pd.concat(new_rows(piece, columns, missing, kind) for piece in pieces)


@pytest.mark.parametrize(
    "content",
    [
        "size,zip\n1.5,01\n,07\n3,\n",
        "Title\n\nZip;note;size\n01;x;1,5\n07;y;NA\n\n?;z;3\n",
        "1.5,01\n?,07\n3,\n",
        ARFF,
        EXPECTED[["zip", "size"]].to_parquet(),
    ],
    ids=["clean", "reordered", "no header", "arff", "parquet"],
)
def test_columns_and_types_come_from_the_model(write, content):
    pd.testing.assert_frame_equal(read(write(content)), EXPECTED)


def test_a_file_without_a_header_matches_by_generated_names(write):
    columns = [Column("column 2"), Column("column 3")]
    for text in ("a,1,2\nb,3,4\n", "1,2\n3,4\n"):
        assert read(write(text), columns).to_numpy().tolist() == [[1, 2], [3, 4]]


def test_a_header_of_numbers_is_no_row(write):
    columns = [Column("400"), Column("410")]
    for text in ("400,410\n1,2\n3,4\n", "410,400\n2,1\n4,3\n", "1,2\n3,4\n"):
        assert read(write(text), columns).to_numpy().tolist() == [[1, 2], [3, 4]]


def test_a_lone_number_with_a_comma_is_ambiguous(write):
    with pytest.raises(InputError, match=r"dataset\.decimal"):
        read(write('size,zip\n"1,234",01\n'))


def test_one_row_and_no_rows(write):
    assert read(write("zip,size\n02,4\n")).to_numpy().tolist() == [[4, "02"]]
    assert list(read_pieces(write("zip,size\n"), COLUMNS)) == []


def test_a_row_of_empty_cells_keeps_its_place_and_a_blank_line_has_none(write):
    rows = read(write(",\nsize,zip\n,\n1,01\n\n,\n2,02\n,\n"))
    assert rows["size"].fillna(0).tolist() == [0, 1, 0, 2, 0]


def test_a_missing_column_is_named(write):
    with pytest.raises(InputError, match="lacks 'zip'"):
        read(write("size,other\n1,2\n"))


def test_a_word_among_numbers_is_reported_or_read_as_missing(write):
    path = write("size,zip\n1,01\n2,01\n3,02\nbig,02\n")
    with pytest.raises(InputError, match=r"'big' in row 4 \(line 5\)"):
        read(path)
    assert read(path, missing="big")["size"].isna().tolist() == [False, False, False, True]


def test_categories_take_the_models_spelling(write):
    columns = [Column("ok", ("False", "True")), Column("area", ("1", "NA", "hId", "hid"))]
    frame = read(write("ok,area\nTRUE,1.0\nfalse,NA\nmaybe,hId\n"), columns)
    assert frame.to_numpy().tolist() == [["True", "1"], ["False", "NA"], ["maybe", "hId"]]


def test_libsvm_with_or_without_labels(write):
    columns = [Column("1"), Column("2"), Column("3")]
    for text in ("1 2:5\n0 1:1\n", "2:5\n1:1 9:9\n"):
        assert read(write(text), columns).to_numpy().tolist() == [[0, 5, 0], [1, 0, 0]]


def test_a_lone_text_column(write):
    frame = read(write("text\nsee you soon\nwin a prize\nhi\n"), [Column("text")], kind="strings")
    assert frame["text"].tolist() == ["see you soon", "win a prize", "hi"]


def test_chunks_are_bounded_in_order_and_read_as_needed(write, monkeypatch):
    monkeypatch.setattr(dialect, "CHUNK_VALUES", 5_000)
    text = "size:zip\n" + "".join(f"{i}:01\n" for i in range(3_000))
    chunks = list(read_pieces(write(text), COLUMNS, Dialect(separator=":")))
    assert [len(chunk) for chunk in chunks] == [500] * 6
    whole = pd.concat(new_rows(chunk, COLUMNS, None, "vectors") for chunk in chunks)
    assert whole["size"].tolist() == whole.index.tolist() == list(range(3_000))
    lazy = read_pieces(write(text + "a broken line\n"), COLUMNS, Dialect(separator=":"))
    assert len(next(lazy)) == 500
