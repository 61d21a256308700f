"""What every YAML in conf/ must satisfy."""

import pickle

import numpy as np
import pytest

from harness.planning.catalog import Catalog
from harness.results.files import encode
from tests.graphs import write_rings_and_chains
from tests.support import (
    as_stored,
    cell,
    cells,
    compute,
    dataset,
    decoded,
    fitted,
    result,
    summary,
    untimed,
)

CATALOG = Catalog()
SHAPES = {
    "iris": (150, 4, 3),
    "wine": (178, 13, 3),
    "wdbc": (569, 30, 2),
    "digits": (1797, 64, 10),
    "sonar": (208, 60, 2),
    "ionosphere": (351, 34, 2),
    "glass": (214, 9, 6),
    "vehicle": (846, 18, 4),
    "breast-w": (699, 9, 2),
    "house-votes-84": (435, 16, 2),
    "zoo": (101, 16, 7),
    "spambase": (4601, 57, 2),
    "dna": (3186, 180, 3),
    "satimage": (6435, 36, 6),
    "letter": (20000, 16, 26),
    "promoters": (106, 1, 2),
    "austen": (1200, 1, 6),
    "concrete": (1030, 8, 0),
    "auto-mpg": (392, 7, 0),
    "diabetes": (442, 10, 0),
}
SMALL = "cv.outer=2 cv.inner=2"


@pytest.mark.parametrize("name", CATALOG.paths("dataset"))
def test_dataset(name, harness):
    if "n_rows" not in CATALOG.load("dataset", name) and name not in SHAPES:
        asked = harness(f"dataset={name} --dry-run")  # a source that needs a path or an id
        assert asked.code == 2
        assert "dataset.path" in asked.err or "dataset.id" in asked.err
        return
    data = dataset(name)
    assert data.name == name
    assert data.hash == dataset(name).hash
    assert data.X.shape == (len(data), len(data.columns))
    assert data.is_regression or set(data.y) == set(range(len(data.classes)))
    if data.source != "simulated":
        assert (*data.X.shape, len(data.classes)) == SHAPES[name]
        assert any(source in data.credit for source in ("UCI", "Gutenberg", "Efron"))


@pytest.mark.parametrize(
    ("name", "best_rule"),
    [
        ("blobs", lambda X: X.sum(axis=1) > 2),
        ("gaussians", lambda X: X.sum(axis=1) > 0),
        ("xor", lambda X: X.prod(axis=1) < 0),
        ("noise", lambda X: X[:, 0] > 0),
    ],
)
def test_the_bayes_error_is_that_of_the_best_rule(name, best_rule):
    data = dataset(f"{name} dataset.n_rows=100000")
    assert np.mean(best_rule(data.X) != data.y) == pytest.approx(data.bayes_error, abs=0.004)


DETECTORS = ("one_class_svm", "isolation_forest")


@pytest.mark.parametrize("name", [*DETECTORS, "knn"])
def test_detector(name):
    fewer = "learner.grid.n_estimators=15" if name == "isolation_forest" else ""
    for data in ("wine dataset.normal=class_0", "house-votes-84 dataset.normal=republican"):
        one = cell(f"dataset={data} learner={name} {SMALL} {fewer}")
        first, again = compute([one])[0], compute([pickle.loads(pickle.dumps(one))])[0]
        assert list(map(untimed, first.folds)) == list(map(untimed, again.folds))
        assert as_stored(decoded(encode(first))) == as_stored(first)
        assert summary(first)["auc"] > 0.85


@pytest.mark.parametrize("name", [x for x in CATALOG.paths("learner") if x not in DETECTORS])
def test_learner(name):
    # Categories, missing cells and three classes between them.
    for data in ("wine", "house-votes-84 dataset.max_rows=100"):
        fewer = "learner.grid.n_estimators=15" if name == "forest" else ""
        one = cell(f"dataset={data} learner={name} kernel.gamma=0.1 {SMALL} {fewer}")
        first, again = compute([one])[0], compute([pickle.loads(pickle.dumps(one))])[0]
        assert first.status == "ok", first.reason
        assert list(map(untimed, first.folds)) == list(map(untimed, again.folds))
        assert sorted(row for fold in first.folds for row in fold.rows) == list(one.dataset.rows)
        assert as_stored(decoded(encode(first))) == as_stored(first)
        numbers = summary(first)
        if name == "majority":
            assert numbers["auc"] == 0.5
        else:
            assert numbers["error"] < 0.2
            assert numbers["auc"] > 0.85


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["c_svm", "nu_svm", "tree", "knn"])
def test_a_key_that_leaves_the_id_alone_leaves_the_model_alone(name):
    data = "wine" if name == "nu_svm" else "glass"  # where a line leaves a small ν a margin
    base = f"dataset={data} learner={name} C=1 nu=0.07 kernel.gamma=0.1 cp=0.01 metric=error"
    changes = "C=9 nu=0.05 cp=0.2 min_leaf=1 c_per_row=true multiclass=ova scale=none max_iter=2"
    changes += " tol=0.1 kernel.degree=2 kernel=linear" + " class_weight=balanced" * (
        name != "nu_svm"
    )
    model, training = fitted(base)
    base_id = cell(base).info.id
    for change in changes.split():
        other, rows = fitted(f"{base} {change}")
        same_model = np.array_equal(model.decide(training.X)[1], other.decide(rows.X)[1])
        same_id = base_id == cell(f"{base} {change}").info.id
        # A Newton step can end on the very optimum, whatever the tolerance.
        assert same_model == same_id or (same_model and change == "tol=0.1"), change


def data_for(kernel, folder):
    if kernel == "wl":
        return f"dataset=file dataset.path={write_rings_and_chains(folder)}"
    if kernel == "precomputed":
        X = fitted("dataset=wine")[1].X
        np.save(folder / "gram.npy", X @ X.T)
        return f"dataset=wine kernel.path={folder}/gram.npy"
    return "dataset=promoters kernel.k=4" if kernel == "spectrum" else "dataset=wine"


@pytest.mark.parametrize("name", CATALOG.paths("kernel"))
def test_kernel(name, tmp_path):
    data = data_for(name, tmp_path)
    line = f"{data} kernel={name} C=[1,16] {SMALL}"
    # Squaring centred features loses their sign, so that kernel learns least.
    assert summary(result(line))["error"] < (0.45 if name == "squares" else 0.2)
    one = cell(line)
    for kernel in one.tuner.learner.kernels:
        model, training = fitted(f"{data} kernel={kernel.name}")
        gram = kernel.gram(training.X, training.X, model.params)
        np.testing.assert_allclose(gram, gram.T, atol=1e-9)
        if kernel.positive_semidefinite:
            assert np.linalg.eigvalsh(gram)[0] > -1e-9 * gram.max()


@pytest.mark.parametrize("name", CATALOG.paths("reduce"))
def test_reduce(name):
    training = fitted(f"dataset=sonar reduce={name}")[1]
    assert training.X.shape[1] == CATALOG.load("reduce", name).get("k", 60)


@pytest.mark.parametrize("name", CATALOG.paths("compute"))
def test_compute_is_no_part_of_a_cells_identity(name):
    ours, default = cell(f"compute={name} compute.workers=7 compute.memory=1GB").info, cell("").info
    assert (ours.id, ours.fingerprint) == (default.id, default.fingerprint)


@pytest.mark.parametrize("name", sorted(set(CATALOG.paths("experiment")) - {"ci"}))
def test_experiment(name):
    # The gate's tests plan all of ci, and the report's the large presets.
    planned = cells(
        f"experiment={name}" + " dataset=iris kernel=rbf" * (name in ("uci", "multiclass"))
    )
    assert {each.config["study"] for each in planned} == {name}
    assert "svm" in {each.info.family for each in planned}
