"""The user's data through the command line."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.svm import SVC

from tests.support import cells, result, words

TABLE = "id,größe,colour,kind\n1,1.5,red,a\n2,,blue,b\n3,2.5,red,a\n4,0.5,,a\n5,3,red,\n"


def test_describe_as_json(harness, write):
    about = harness(
        "describe dataset=file dataset.target=kind --format json", f"dataset.path={write(TABLE)}"
    ).json()
    counts = [about[key] for key in ("n_rows", "n_features", "n_classes", "n_missing")]
    assert (counts, about["target"], about["classes"]) == ([4, 2, 2, 2], "kind", {"a": 3, "b": 1})
    assert [(each.pop("min"), each.pop("max")) for each in about["columns"]] == [
        (0.5, 2.5),
        (None, None),
    ]
    assert about["columns"] == [
        {"name": "größe", "type": "numeric", "categories": None, "n_missing": 1},
        {"name": "colour", "type": "categorical", "categories": ["blue", "red"], "n_missing": 1},
    ]
    assert about["left_out"] == {"id": "ids"}


def test_describe_as_text(harness, write, workspace):
    done = harness("describe dataset=file dataset.target=4", f"dataset.path={write(TABLE)}")
    lines = [" ".join(line.split()) for line in done.out.splitlines()]
    assert lines[0] == "table: 4 rows, 2 features, 2 classes"
    assert {"Target: kind", "a 3 75.0%", "colour categorical (2): blue, red 1", "id ids"} < {*lines}
    assert "1 of the 5 rows, for lack of a label" in done.err
    assert not workspace.exists()


def test_describe_a_sweep_and_a_suite(harness, repository):
    swept = harness("describe dataset=promoters,xor C=1,2 -m --format json").json()
    assert [about["columns"][0]["type"] for about in swept] == ["strings", "numeric"]
    rows = "".join(f"{i / 7},{'ab'[i % 2]}\n" for i in range(12))
    head = "@relation r\n@attribute x real\n@attribute kind {a,b}\n@data\n"
    repository.add_dataset(1, "plants", head + rows)
    repository.add_task(11, 1, 12)
    repository.add_suite(99, [11])
    (about,) = harness("describe dataset=openml_suite dataset.id=99 --format json").json()
    assert (about["name"], about["n_splits"]) == ("plants-task11", 6)


@pytest.mark.parametrize("name", ["a b, é (2)", "~x=[1]", "${HOME}", "1e3", "true", "it's"])
def test_paths_and_names_work_as_typed(harness, tmp_path, monkeypatch, name):
    monkeypatch.setenv("HOME", str(tmp_path))
    columns = {name: ["u", "v"], f"{name}!": [1, 2], f"{name}?": [3, 4], "x": [0.5, 7]}
    pd.DataFrame(columns).to_csv(tmp_path / f"{name}.csv", index=False)
    keys = {"path": f"~/{name}.csv", "target": name, "drop": f"{name}!", "categorical": f"{name}?"}
    typed = [f"dataset.{key}={value}" for key, value in keys.items()]
    about = harness("describe dataset=file --format json", *typed).json()
    assert (about["name"], about["target"], [*about["left_out"]]) == (name, name, [f"{name}!"])
    assert about["columns"][0]["categories"] == ["3", "4"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("dataset=sonar dataset.name=mine", "leave dataset.name unset"),
        ("dataset=xor dataset.noise=nan", "must be finite"),
        ("dataset=noise dataset.n_features=1000000000", "past the limit"),
    ],
)
def test_bad_keys_of_built_in_sets(harness, keys, message):
    done = harness(f"describe {keys}")
    assert done.code == 2
    assert message in " ".join(done.err.split())


def test_dialect_keys_work_as_typed(harness, write):
    path = write("junk\n1,5;-999;a\n2,5;n.d.;b\n3;4;a\n")
    keys = "separator=; decimal=, header=false skip_lines=1 target=3 missing=[-999,n.d.]"
    typed = [f"dataset.{key}" for key in [*words(keys), f"path={path}"]]
    about = harness("describe dataset=file --format json", *typed).json()
    assert [(c["type"], c["n_missing"]) for c in about["columns"]] == [
        ("numeric", 0),
        ("numeric", 2),
    ]


def test_the_users_own_yamls_can_be_swept(tmp_path, write):
    (tmp_path / "dataset").mkdir()
    heads = {
        "first": "defaults: [file, _self_]",
        "second": "_target_: harness.data.files.source.File",
    }
    for count, (name, head) in enumerate(heads.items(), 20):
        path = write(
            "x,kind\n" + "".join(f"{i / 7},{i % 2}\n" for i in range(count)), f"{name}.csv"
        )
        (tmp_path / "dataset" / f"{name}.yaml").write_text(f"{head}\npath: {path}\ntarget: 2\n")
    planned = cells("dataset=first,second baselines=[]", [tmp_path])
    assert [(c.dataset.name, len(c.dataset)) for c in planned] == [("first", 20), ("second", 21)]


def test_a_wide_sparse_test_file_gives_scikit_learns_predictions(tmp_path):
    y = np.arange(60) % 2
    signal = y + np.random.default_rng(0).normal(size=60)
    X = sparse.hstack([sparse.random(60, 49_999, 0.0001, rng=0), signal[:, None]], format="csr")
    for name, rows in (("train", slice(40)), ("test", slice(40, 60))):
        dump_svmlight_file(X[rows], y[rows], str(tmp_path / name), zero_based=False)
    paths = f"dataset.path={tmp_path}/train dataset.test_path={tmp_path}/test"
    (fold,) = result(f"dataset=file {paths} kernel=linear C=1 scale=none").folds
    expected = SVC(kernel="linear").fit(X[:40], y[:40]).predict(X[40:])
    assert (fold.predictions.tolist(), set(expected)) == (expected.tolist(), {0, 1})


@pytest.mark.parametrize(
    ("keys", "correct", "n_support"),
    [
        ("scale=none C=1 kernel.gamma=0.25", 2677, None),
        ("scale=minmax C=1 kernel.gamma=0.25 search=libsvm", 3846, 630),
        # The optimum, which LIBSVM reaches too once its tolerance is 0.0001 or less.
        ("scale=minmax C=1 kernel.gamma=0.25 tol=1e-5", 3845, 631),
        ("scale=minmax C=2 kernel.gamma=2", 3875, None),
    ],
)
def test_the_libsvm_guides_table(outside, keys, correct, n_support):
    """Hsu, Chang and Lin, A Practical Guide to Support Vector Classification."""
    path = outside / "libsvm" / "svmguide1"
    done = result(f"dataset=file dataset.path={path} dataset.test_path={path}.t {keys}")
    (fold,) = done.folds
    assert (len(fold.truth), np.equal(fold.truth, fold.predictions).sum()) == (4000, correct)
    assert n_support in (None, fold.size["n_support"])


def test_vowels_of_a_new_speaker_are_harder(outside):
    def error(keys):
        path = outside / "uci" / "vowel.csv.gz"
        done = result(f"dataset=file dataset.path={path} {keys} C=8 kernel.gamma=0.125")
        return np.mean([np.not_equal(fold.truth, fold.predictions).mean() for fold in done.folds])

    assert error("dataset.drop=speaker dataset.group=none") < 0.05
    assert 0.25 < error("") < 0.45
