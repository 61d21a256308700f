"""The `predict` command."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import dump_svmlight_file
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from harness.data.files import dialect
from tests.models.made import FEATURES, mixed_table, read_csv, saved
from tests.support import start


def new_table():
    """With an unseen category in each column, and a row of nothing."""
    frame = mixed_table(60, seed=1).astype({"count": float})
    frame.loc[::7, "zip"], frame.loc[::5, "colour"] = "99", "blue"
    frame.loc[30] = None
    return frame


@pytest.fixture(scope="module")
def expected():
    """The labels that scikit-learn gives `new_table`."""
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), FEATURES[:2]),
        (OneHotEncoder(handle_unknown="ignore"), FEATURES[2:]),
    )
    train = mixed_table()
    svm = make_pipeline(columns, SVC(C=4, gamma=0.25)).fit(train, train["kind"])
    return svm.predict(new_table()).tolist()


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "reordered": lambda frame, path: frame.iloc[:, ::-1].to_csv(path),
    "european": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
    "no header": lambda frame, path: frame[FEATURES].to_csv(path, index=False, header=False),
    "the mark given to fit": lambda frame, path: frame.to_csv(path, na_rep="-999"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="openpyxl"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_any_file_gives_scikit_learns_labels(
    harness, mixed_model, expected, writer, tmp_path, monkeypatch
):
    monkeypatch.setattr(dialect, "CHUNK_VALUES", 10)
    WRITERS[writer](new_table(), tmp_path / "new")
    code, out, err = harness("predict", mixed_model, tmp_path / "new")
    assert code == 0, err
    assert read_csv(out).to_dict("list") == {"prediction": expected}


def test_scores_and_probabilities_go_to_a_file(harness, mixed_model, expected, tmp_path):
    new_table().to_csv(tmp_path / "new.txt", sep="^", na_rep="gone")
    keys = "dataset.separator=^ dataset.missing=gone dataset.header=true"
    target = tmp_path / "sub" / "out.csv"
    finished = harness(
        f"predict {mixed_model} {tmp_path}/new.txt --scores {keys} --probabilities --out", target
    )
    assert (finished.code, finished.out) == (0, "")
    table = read_csv(target.read_text("utf-8"))
    columns = [f"{kind}_{c}" for kind in ("score", "probability") for c in ("01", "1", "a, b")]
    assert list(table) == ["prediction", *columns]
    assert table["prediction"].tolist() == expected
    np.testing.assert_allclose(table[columns[3:]].sum(axis=1), 1)
    assert (table[columns[3:]].idxmax(axis=1) == "probability_" + table["prediction"]).mean() > 0.9


def test_ids_are_copied_and_odd_rows_pointed_out(harness, mixed_model, tmp_path):
    text = "Who,size,count,zip,colour\n007,1,2,01,red\n=1+1,1,2,01,mauve\n,,,,\nTotal,2,4,,\n"
    (tmp_path / "new.csv").write_text(text)
    _, out, err = harness(f"predict {mixed_model} {tmp_path}/new.csv --id who")
    assert [line.split(",")[0] for line in out.splitlines()] == ["who", "007", "'=1+1", "", "Total"]
    unseen, ignore = err.splitlines()
    assert "In 1 row, column 'colour'" in unseen
    assert "'mauve'" in unseen
    assert "1 row without any feature and the totals in row 4 (line 5)" in ignore

    (tmp_path / "new.csv").write_text("\n".join(text.splitlines()[:2]))
    assert harness(f"predict {mixed_model} {tmp_path}/new.csv").err == ""


def test_no_rows_give_a_header(harness, mixed_model, tmp_path):
    (tmp_path / "new.csv").write_text("size,count,zip,colour\n")
    assert harness("predict", mixed_model, tmp_path / "new.csv").out == "prediction\n"


@pytest.mark.parametrize(
    ("content", "more", "message"),
    [
        ("size,zip,colour\n1,01,red\n", "", "lacks 'count'"),
        ("size,count,zip,colour\n1,2,1,red\n1,few,1,red\n", "", "'few' in row 2"),
        ("size,count,zip,colour\n1e300,2,1,red\n", "", "'size' has 1e+300 in row 1"),
        ("", "", "is empty"),
        ("x", "dataset.seperator=,", "Did you mean 'dataset.separator'"),
        ("x", "dataset.header=maybe", "dataset.header=maybe is not allowed"),
        ("size,count,zip,colour\n1,2,1,red\n", "--id sise", "Did you mean 'size'"),
        ("size,count,zip,colour,prediction\n1,2,1,red,a\n", "--id prediction", "two columns"),
        ("x", "--out labels.xlsx", "writes CSV"),
        ("x", "second.csv", "takes one FILE"),
        ("x", "--out new.csv", "is the file to predict"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(
    harness, mixed_model, tmp_path, monkeypatch, content, more, message
):
    monkeypatch.chdir(tmp_path)
    files = {"new.csv": content, "out.csv": "earlier"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    code, _, err = harness(f"predict {mixed_model} new.csv --out out.csv {more}")
    assert code == 2
    assert message in err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize(
    ("model", "message"), [("nowhere", "no such folder"), ("models:/a/1", "no MLflow store")]
)
def test_a_model_that_is_not_there(harness, training_file, workspace, model, message):
    code, _, err = harness("predict", model, training_file)
    assert (code, message in err, workspace.exists()) == (2, True, False)


def test_the_folders_code_is_not_needed(harness, mixed_model, training_file, tmp_path):
    bare = shutil.copytree(mixed_model, tmp_path / "bare", ignore=shutil.ignore_patterns("code"))
    assert harness("predict", bare, training_file) == harness("predict", mixed_model, training_file)


def test_a_formula_stays_text_and_probabilities_must_have_been_fitted(harness, tmp_path):
    path = tmp_path / "signs.csv"
    pd.DataFrame({"x": np.linspace(-1, 1, 20), "y": np.repeat(["-1", "=A1"], 10)}).to_csv(path)
    model = saved(tmp_path / "m", f"dataset=file dataset.path={path} dataset.target=y learner=tree")
    _, out, err = harness("predict", model, path)
    assert out.split() == ["prediction", *["-1"] * 10, *["'=A1"] * 10]
    assert "label =A1" in err
    code, out, err = harness("predict --probabilities", model, path)
    assert (code, out, "Fit it again with --probabilities" in err) == (2, "", True)


def test_a_sparse_model_takes_libsvms_format_and_a_matrix(harness, tmp_path):
    import mlflow.pyfunc

    X = sparse.random(120, 1500, 0.05, "csr", rng=0)
    y = np.where(X[:, :700].sum(axis=1).A1 > X[:, 700:1400].sum(axis=1).A1, 1, -1)
    dump_svmlight_file(X[:80], y[:80], str(tmp_path / "train"), zero_based=False)
    dump_svmlight_file(X[80:], y[80:], str(tmp_path / "new"), zero_based=False)
    keys = f"dataset=file dataset.path={tmp_path}/train kernel=linear C=1 search=libsvm"
    model = saved(tmp_path / "m", keys)
    svm = make_pipeline(StandardScaler(with_mean=False), SVC(kernel="linear")).fit(X[:80], y[:80])

    table = read_csv(harness("predict --scores", model, tmp_path / "new").out)
    np.testing.assert_allclose(table["score_1"], svm.decision_function(X[80:]), atol=1e-9)
    served = mlflow.pyfunc.load_model(str(model)).predict(X[80:])
    assert served.tolist() == table["prediction"].tolist() == list(map(str, svm.predict(X[80:])))


@pytest.mark.slow
def test_memory_does_not_grow_with_a_million_rows(mixed_model, expected, tmp_path):
    header, _, body = new_table().to_csv(index=False).partition("\n")
    peaks = []
    for repeats in (5_000, 17_000):
        (tmp_path / "new.csv").write_text(f"{header}\n{body * repeats}", "utf-8")
        out = tmp_path / "out.csv"
        with start("predict --scores", mixed_model, tmp_path / "new.csv", "--out", out) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        peaks.append(usage.ru_maxrss)
    assert read_csv(out.read_text("utf-8"))["prediction"].tolist() == expected * 17_000
    assert peaks[1] < 1.15 * peaks[0]
