"""`benchmark` against the command, and the package's public surface."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import harness
from harness import benchmark
from harness.analysis.rows import rows
from harness.results.record import ReadingOptions
from tests.support import ROOT, cells, compute

X, y = load_iris(return_X_y=True)
NAMES = load_iris().target_names[y]
QUICK = {"C": 1, "gamma": 0.5, "baselines": [], "cv__inner": 2}


def untimed(table):
    return table.drop(columns=table.filter(like="_seconds").columns)


def test_every_form_of_data_gives_the_commands_numbers(tmp_path, monkeypatch, workspace):
    monkeypatch.chdir(tmp_path)
    line = "dataset=iris kernel=linear,rbf multiclass=ovo,ova C=[1,10] kernel.gamma=0.1 cv.inner=2"
    expected = untimed(pd.DataFrame(rows(compute(cells(line)), "cell", ReadingOptions()))).drop(
        columns="dataset"
    )
    keys = {"kernel": ["linear", "rbf"], "multiclass": ("ovo", "ova"), "cv__inner": 2}
    for data in (
        {"X": "iris"},
        {"X": X, "y": NAMES},
        {"X": sparse.coo_array(X), "y": list(NAMES)},
        {"X": pd.DataFrame(X).assign(kind=NAMES), "target": "kind"},
    ):
        table = benchmark(**data, **keys, C=np.array([1, 10]), gamma=0.1).table()
        pd.testing.assert_frame_equal(untimed(table).drop(columns="dataset"), expected)
    assert list(tmp_path.iterdir()) == []


def test_only_a_frame_with_a_target_loses_its_ids():
    frame = pd.DataFrame({"id": np.arange(150), "noise": np.random.default_rng(0).random(150)})
    for features in (frame, frame.to_numpy()):
        with pytest.raises(ValueError, match="alone gives 'y' away"):  # iris is sorted by class
            benchmark(features, y, **QUICK)
        assert benchmark(features, y, dataset__keep=1, **QUICK).table()["error"][0] < 0.1
    with pytest.warns(UserWarning, match="Left out 'id'"):
        study = benchmark(frame.assign(kind=y), target="kind", **QUICK)
    assert study.table()["error"][0] > 0.5


def test_labels_and_groups_go_by_position():
    labels = pd.Series(NAMES, index=np.arange(150)[::-1])
    study = benchmark(pd.DataFrame(X), labels, groups=np.arange(150) % 10, **QUICK)
    predictions = study.table("prediction").sort_values("row")
    assert predictions["truth"].tolist() == NAMES.tolist()
    assert (predictions.groupby(predictions["row"] % 10)["fold"].nunique() == 1).all()


@pytest.mark.filterwarnings("error")
def test_a_column_that_gives_the_groups_is_no_feature():
    frame = pd.DataFrame(X).assign(kind=NAMES, site=np.arange(150) % 10)
    expected = benchmark(X, NAMES, groups=np.arange(150) % 10, **QUICK).table()["cell_id"]
    for groups in ("site", frame["site"]):
        study = benchmark(frame, target="kind", groups=groups, **QUICK)
        assert study.table()["cell_id"].equals(expected)


def test_a_classifier_with_a_grid_is_tuned_on_the_same_folds():
    knn = make_pipeline(StandardScaler(), KNeighborsClassifier())
    grid = {"kneighborsclassifier__n_neighbors": np.array([15, 1])}
    grid["standardscaler"] = ["passthrough", MinMaxScaler()]
    study = benchmark(X, y, C=1, gamma=0.5, estimators={"near": (knn, grid), "nb": GaussianNB()})
    errors = study.table().set_index("learner")["error"]
    assert list(errors.index) == ["c_svm", "tree", "near", "nb"]

    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scaled = make_pipeline(StandardScaler(), knn)
    search = GridSearchCV(scaled, {f"pipeline__{key}": v for key, v in grid.items()}, cv=folds)
    assert errors["near"] == pytest.approx(1 - cross_val_score(search, X, y, cv=folds).mean())


def test_a_study_shows_its_verdict_and_keeps_names_as_text():
    study = benchmark(X, y, dataset__name="<b>mine", **QUICK)
    assert f"{study.table()['error'][0]:.3f}" in study.verdict()
    assert study.verdict() in repr(study)
    assert "&lt;b&gt;mine" in study._repr_html_()
    assert "<b>" not in study._repr_html_()


def test_an_unused_key_and_a_failed_cell_each_warn():
    with pytest.warns(UserWarning, match="nu has no effect"):
        benchmark(X, y, nu=0.5, **QUICK)
    with pytest.warns(UserWarning, match="far .*failed. No candidate"):
        study = benchmark(X, y, estimators={"far": KNeighborsClassifier(999)}, **QUICK)
    assert study.table()["status"].tolist() == ["ok", "failed"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": None}, "labels are missing"),
        ({"y": y[1:]}, "each of the 150 rows"),
        ({"y": X[:, 0] ** 2 + X[:, 1], "learner": "hard_svm"}, "cannot predict a number"),
        ({"y": 0 * y}, "at least two classes"),
        ({"X": np.where(X == 7.9, np.inf, X)}, "'inf' in row 132"),
        ({"X": X.reshape(150, 2, 2)}, "table of rows and columns"),
        ({"X": "irsi", "y": None}, "Did you mean 'iris'"),
        ({"target": "kind"}, "Use one of them"),
        ({"kernel": []}, "nothing to try"),
        ({"cv": 3}, "called cv__outer and cv__inner"),
        ({"cv__folds": 3}, "Choose from: cv__gap, cv__inner, cv__outer"),
        ({"y": "kind"}, "target='kind'"),
        ({"X": __file__, "y": None}, "dataset__path="),
        ({"compute__timeout": 1}, "no meaning in Python"),
        ({"tracking__uri": "http://127.0.0.1:1"}, "Give workspace= too"),
        ({"estimators": {"line": LinearRegression()}}, "line cannot predict classes"),
        ({"estimators": {"nb": (GaussianNB(), {"C": [1]})}}, "Unknown parameter of nb 'C'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        benchmark(**{"X": X, "y": y} | arguments)


def test_importing_loads_no_library_and_using_it_loads_no_hydra():
    assert harness.__all__ == ["Study", "TunedSVC", "TunedSVR", "benchmark"]
    script = """
import sys, harness
assert not {"numpy", "pandas", "sklearn", "yaml"} & set(sys.modules)
from harness import *
assert not {"hydra", "omegaconf", "mlflow", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_tables_without_names_stand_side_by_side(tmp_path):
    keys = {"C": 1, "gamma": 0.1, "baselines": [], "cv__outer": 2, "workspace": tmp_path}
    tables = np.random.default_rng(0).normal(size=(2, 40, 3))
    for X in (*tables, tables[0]):
        table = benchmark(X, np.arange(40) % 2, **keys).table()
    assert sorted(table["dataset"]) == ["data", "data-2"]
    assert not table["superseded"].any()
