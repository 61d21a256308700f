"""The files of other programs, and archives."""

import bz2
import io
import lzma
import pickle
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
import scipy.io
from scipy import sparse

from harness.data import limits
from harness.data.files.source import File
from harness.errors import InputError
from tests.support import command, fitted, from_arrays

X = np.random.default_rng(0).normal(size=(30, 2)).round(2)
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "label": ["elm", "oak"] * 15})
CSV = FRAME.to_csv(index=False).encode()


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def read(path, **keys):
    (dataset,) = File(path=str(path), **keys).load()
    return dataset


WRITERS = {
    "sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "xpt": lambda path: pyreadstat.write_xport(FRAME, path),
    "rds": lambda path: rdata.write_rds(path, FRAME.astype({"label": "category"})),
    "rda": lambda path: rdata.write_rda(path, {"trees": FRAME.astype({"label": "category"})}),
    "mat": lambda path: scipy.io.savemat(path, {"X": X, "y": np.arange(30) % 2}),
    "npz": lambda path: np.savez(path, X=X, y=FRAME["label"].to_numpy(str)),
    "parquet": lambda path: FRAME.set_axis(X[:, 0] + 7).rename_axis("depth").to_parquet(path),
    "bz2": lambda path: path.write_bytes(bz2.compress(CSV)),
    "xz": lambda path: path.write_bytes(lzma.compress(CSV)),
    "zip": lambda path: path.write_bytes(zipped(README="About trees", table=CSV)),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_same_table(suffix, tmp_path):
    WRITERS[suffix](path := tmp_path / f"trees.{suffix}")
    dataset = read(path.rename(tmp_path / "no-suffix"))
    assert np.allclose(dataset.X, X)
    assert dataset.y.tolist() == [0, 1] * 15


def test_value_labels_are_categories_and_declared_missing_values_are_missing(tmp_path):
    frame = pd.DataFrame({"age": [*X[:29, 0], 99], "soil": [1, 2, 3] * 10, "label": [1, 2] * 15})
    pyreadstat.write_sav(
        frame,
        tmp_path / "survey.sav",
        variable_value_labels={
            "soil": {1: "clay", 2: "loam", 3: "sand"},
            "label": {1: "no", 2: "yes"},
        },
        missing_ranges={"age": [99]},
    )
    dataset = read(tmp_path / "survey.sav")
    assert (dataset.columns[1].categories, dataset.classes) == (
        ("clay", "loam", "sand"),
        ("no", "yes"),
    )
    assert np.isnan(dataset.X[:, 0]).nonzero()[0].tolist() == [29]


def test_an_archive_of_several_tables_asks_which(load):
    content = zipped(first=CSV, second=CSV[: CSV.index(b"\n", 200) + 1])
    with pytest.raises(InputError, match=r"Choose one with dataset\.sheet"):
        load(content)
    assert len(load(content, sheet="first")) == 30


def object_array():
    np.save(content := io.BytesIO(), np.array([{}, {}]), allow_pickle=True)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (pickle.dumps(FRAME), "is a pickle"),
        (object_array(), "pickled objects"),
        (np.random.default_rng(0).bytes(4000), "binary file"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "binary file"),
        (bz2.compress(CSV)[:-20], "cut off or damaged"),
    ],
    ids=["pickle", "objects", "noise", "picture", "cut"],
)
def test_what_is_not_read_is_called_what_it_is(load, content, says):
    with pytest.raises(InputError, match=says):
        load(content)


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, lambda text: zipped(table=text)])
def test_the_size_limit_holds_after_decompression(load, pack, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes", 20_000)
    with pytest.raises(InputError, match="limit"):
        load(pack(CSV + CSV[CSV.index(b"\n") + 1 :] * 200))


def test_all_of_wekas_arff(load):
    rows = "".join(
        f"{k / 7} , '0{k % 3}', \"2020-01-{k + 1:02}\" {'ab'[k % 2]}, {{2}} % a remark\n"
        for k in range(24)
    )
    header = (
        "@RELATION 'a b'\n@attribute x REAL [0,9]\n@attribute code string\n"
        "@attribute day date 'yyyy-MM-dd'\n@attribute class { a , b }\n@data\n"
    )
    dataset = load(header + rows)
    assert [(c.name, c.categories) for c in dataset.columns] == [
        ("x", None),
        ("code", ("00", "01", "02")),
    ]
    assert dataset.y.tolist() == [0, 1] * 12


def test_thousands_of_categories_stay_sparse():
    frame = pd.DataFrame({"shop": [f"s{k % 1500}" for k in range(3000)], "x": np.arange(3000) % 7})
    _, training = fitted("kernel=linear C=1", from_arrays(frame, np.arange(3000) % 2))
    assert sparse.issparse(training.X)
    assert training.X.shape == (3000, 1501)


def test_any_label_can_be_printed_where_the_output_is_not_unicode(write):
    path = write(CSV.decode().replace("oak", "łagodny"))
    finished = command(
        "describe dataset=file", f"dataset.path={path}", env={"PYTHONIOENCODING": "cp1252"}
    )
    assert finished.code == 0, finished.err
    assert "agodny" in finished.out
