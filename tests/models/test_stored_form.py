"""Every model that conf/ can make survives saving, and nothing else is loaded."""

import re
import shutil
from contextlib import closing
from zipfile import ZipFile

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest
import skops.io
import yaml

from harness.errors import InputError
from harness.learners.svm.multiclass import STRATEGIES
from harness.locations import PACKAGE
from harness.models import saved_model as classifier
from harness.models.plain_data import FORMAT
from harness.models.saving import save
from harness.models.stored_form import FORMAT_KEY, load, require_storable
from harness.planning.catalog import Catalog
from harness.running.final_fit import tune, tuning_folds
from harness.running.pools.pool import ThreadPool
from tests.models.made import file_keys, mixed_table, read_csv, saved, trained

NO_TABLE_OF_VECTORS = {"spectrum", "wl", "precomputed"}
DETECTORS = {"one_class_svm", "isolation_forest"}  # see tests/test_novelty.py
LINES = [
    *(f"learner={name}" for name in Catalog().paths("learner") if name not in DETECTORS),
    *(f"kernel={name}" for name in Catalog().paths("kernel") if name not in NO_TABLE_OF_VECTORS),
    "kernel=linear solver=primal",
    *(f"multiclass={name}" for name in STRATEGIES),
    *(f"reduce={name} reduce.k=3 scale=minmax" for name in Catalog().paths("reduce")),
]


def assert_survives(line, rows, folder):
    """The loaded model, on raw rows, decides as the Cell's tuning does on its encoded ones."""
    model, cell = trained(f"{line} cv.inner=2", probabilities=True)
    require_storable(cell)
    skops.io.dump(model, folder / "model.skops")
    (folder / "MLmodel").write_text(yaml.safe_dump({"metadata": {FORMAT_KEY: FORMAT}}))
    loaded = load(folder, "it")
    with ZipFile(folder / "model.skops") as archive:
        named = set(re.findall(r"harness\.[\w.]+", archive.read("schema.json").decode()))
    assert named == {"harness.models.saved_model"}  # so all other modules are free to change
    with closing(ThreadPool(1)) as pool:
        tuned = tune(cell.tuner, cell.dataset, tuning_folds(cell.dataset, 2, 0), pool)
    codes, scores = tuned.pipeline.decide(cell.dataset.X)[:2]
    assert loaded.predict(rows).tolist() == [cell.dataset.classes[code] for code in codes]
    np.testing.assert_allclose(loaded.decision_function(rows), scores, atol=1e-8)
    np.testing.assert_array_equal(loaded.predict_proba(rows), model.predict_proba(rows))


@pytest.mark.parametrize("line", LINES)
def test_every_model_of_vectors_survives(line, training_file, tmp_path):
    fewer = {"forest": "n_estimators=5", "boosting": "max_leaf_nodes=2"}.get(line[8:])
    line = f"{file_keys(training_file)} C=2 kernel.gamma=0.5 {line}"
    assert_survives(line + f" learner.grid.{fewer}" * bool(fewer), mixed_table(), tmp_path)


@pytest.mark.parametrize("learner", ["c_svm", "tree"])
def test_a_model_of_strings_survives_and_reads_a_file(harness, learner, tmp_path):
    line = f"dataset=promoters kernel=spectrum learner={learner} kernel.k=[2,3] C=1"
    rows = pd.read_csv(PACKAGE / "data" / "bundle" / "promoters.csv.gz")
    assert_survives(line, rows, tmp_path)
    rows.iloc[0, 0], rows.iloc[1, 0] = None, "unseen"
    rows.to_csv(tmp_path / "new.csv")
    folder = saved(tmp_path / "model", line)
    labels = read_csv(harness("predict", folder, tmp_path / "new.csv").out)["prediction"]
    assert labels.tolist() == mlflow.pyfunc.load_model(str(folder)).predict(rows).tolist()
    assert (labels == rows["class"]).mean() > 0.8


def test_mlflows_loader_refuses_a_later_format_too(mixed_model, monkeypatch):
    monkeypatch.setattr(classifier, "FORMAT", FORMAT - 1)
    with pytest.raises(InputError, match="Upgrade svm-harness"):
        mlflow.pyfunc.load_model(str(mixed_model))


@pytest.fixture
def copy(mixed_model, tmp_path):
    return shutil.copytree(mixed_model, tmp_path / "model")


def test_the_folders_own_list_of_types_is_not_believed(copy):
    skops.io.dump(Catalog(), copy / "model.skops")
    description = yaml.safe_load((copy / "MLmodel").read_text())
    description["flavors"]["sklearn"]["skops_trusted_types"] += ["harness.planning.catalog.Catalog"]
    (copy / "MLmodel").write_text(yaml.safe_dump(description))
    with pytest.raises(InputError, match=r"does not trust: harness\.planning\.catalog\.Catalog"):
        load(copy, "it")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("MLmodel", b"flavors: {sklearn: {pickled_model: model.pkl}}", "is not a model that"),
        ("MLmodel", b"metadata: {svm_harness_format: 99}", "Upgrade svm-harness"),
        ("model.skops", b"\x80\x04K\x01.", "is damaged"),  # the number 1, pickled
        ("model.skops", skops.io.dumps([1]), "holds no model"),
    ],
    ids=["foreign", "newer", "pickle", "other content"],
)
def test_what_is_not_our_model_is_refused(harness, copy, training_file, name, content, message):
    (copy / name).write_bytes(content)
    code, out, err = harness("predict", copy, training_file)
    assert (code, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("keys", ["dataset=wine", "dataset=wine multiclass=ova", "dataset=sinc"])
def test_a_local_svm_is_saved_and_predicts_the_same_in_pieces(keys, tmp_path):
    model, only = trained(f"{keys} region_rows=30 tune_rows=60 C=[1,8] kernel.gamma=0.1")
    save(model, only.dataset, {}, tmp_path / "model")
    loaded, X = load(tmp_path / "model", "the model"), only.dataset.X
    assert len(loaded.pipeline.model.models) > 3
    pieces = [loaded.decision_function(X[start : start + 7]) for start in range(0, len(X), 7)]
    np.testing.assert_allclose(np.vstack(pieces), model.decision_function(X), atol=1e-9)
