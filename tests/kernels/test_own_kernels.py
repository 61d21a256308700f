"""Kernels on strings and graphs, and the user's own."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from harness.data.dataset import from_frame
from harness.data.folds import Split
from tests.graphs import rings_and_chains, write_rings_and_chains
from tests.support import ROOT, candidates, cell, cells, dataset, result, summary, untimed

OUTSIDE = ROOT.parent / "shared/data/outside"


def held_out_gram(one, n_train):
    """Between later rows, which hold unseen patterns, and the first `n_train`."""
    rows, params = np.arange(len(one.dataset)), candidates(one)[0]
    preprocessor, training, _ = one.tuner.prepare(one.dataset, Split(rows[:n_train], rows), params)
    held_out = preprocessor.transform(one.dataset.X[n_train:])
    return one.tuner.learner.kernel_of(params).gram(held_out, training.X, params)


def cosines(items, n_train, product):
    return [
        [product(a, b) / (product(a, a) * product(b, b) or 1) ** 0.5 for b in items[:n_train]]
        for a in items[n_train:]
    ]


@pytest.mark.parametrize("k", [1, 3, 7])
def test_spectrum_counts_matching_substrings(k):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("acgt"), rng.integers(2, 40))) for _ in range(20)]
    data = from_frame("texts", pd.DataFrame(texts), np.arange(20) % 2, kind="strings")
    one = cell(f"dataset=promoters kernel=spectrum kernel.k={k}", data)

    def matches(a, b):
        starts = [(i, j) for i in range(len(a) - k + 1) for j in range(len(b) - k + 1)]
        return sum(a[i : i + k] == b[j : j + k] for i, j in starts)

    np.testing.assert_allclose(held_out_gram(one, 12), cosines(texts, 12, matches), atol=1e-12)


@pytest.mark.parametrize("depth", [1, 3])
def test_wl_counts_matching_subtrees(depth, tmp_path):
    def subtree(graph, node, height):
        labels, edges = graph
        if height == 0:
            return labels[node]
        around = [a + b - node for a, b in edges if node in (a, b)]
        below = sorted(subtree(graph, other, height - 1) for other in around)
        return (subtree(graph, node, height - 1), tuple(below))

    counts = [
        Counter((h, subtree(g, node, h)) for h in range(depth + 1) for node in range(len(g[0])))
        for g in rings_and_chains()
    ]
    path = write_rings_and_chains(tmp_path)
    one = cell(f"dataset=file dataset.path={path} kernel=wl kernel.depth={depth}")
    expected = cosines(counts, 10, lambda a, b: sum(a[key] * b[key] for key in a))
    np.testing.assert_allclose(held_out_gram(one, 10), expected, atol=1e-12)


def test_the_tree_gets_the_training_rows_counts():
    svm, tree = cells("dataset=promoters kernel=spectrum kernel.k=[2,6]")
    assert {params["k"] for params in candidates(tree)} == {2, 6}
    assert [params["k"] for params in candidates(svm)[:3]] == [2, 6, 2]  # C varies slowest
    split = tree.splits.outer[0]
    _, training, _ = tree.tuner.prepare(tree.dataset, split, {"k": 6})
    seen = {text[i : i + 6] for text in tree.dataset.X[split.train, 0] for i in range(52)}
    assert sparse.issparse(training.X)
    assert np.count_nonzero(training.X.sum(axis=0)) == len(seen)
    assert (training.X.sum(axis=1) == 52).all()


def test_a_kernel_for_other_data_is_refused_alone_and_skipped_in_a_sweep(harness):
    alone = harness("dataset=promoters kernel=rbf")
    assert (alone.code, "kernel=spectrum" in alone.err) == (2, True)
    mixed = harness("dataset=promoters,iris kernel=rbf,spectrum -m --dry-run")
    assert (mixed.code, mixed.err.count("Skipped"), "4 Cells" in mixed.out) == (0, 2, True)


@pytest.mark.parametrize(
    ("part", "content", "says"),
    [
        ("A", "1, 9999\n", "nodes from 1"),
        ("A", "1, 100\n", "two different graphs"),
        ("A", "1; 2\n", "Cannot read"),
        ("graph_labels", "a\nb\n", "2 labelled graphs"),
        ("node_labels", "1\n", "lines"),
    ],
)
def test_a_broken_graph_folder_names_its_fault(part, content, says, tmp_path, harness):
    (write_rings_and_chains(tmp_path) / f"toy_{part}.txt").write_text(content)
    finished = harness(f"describe dataset=file dataset.path={tmp_path}")
    assert (finished.code, says in finished.err) == (2, True)


@pytest.mark.slow
@pytest.mark.skipif(not OUTSIDE.exists(), reason="needs the MUTAG graphs")
def test_wl_learns_mutag():
    found = result(f"dataset=file dataset.path={OUTSIDE}/MUTAG kernel=wl")
    assert summary(found)["error"] <= 0.2


MODULE = """
import numpy as np
from scipy.spatial.distance import cdist

def gauss(A, B, gamma):
    return np.exp(-gamma * cdist(A, B, "sqeuclidean"))

class Gauss:
    def __init__(self, gamma):
        self.gamma = gamma
    def __call__(self, A, B):
        return gauss(A, B, self.gamma)

def distance(A, B): return cdist(A, B)
def lopsided(A, B): return A @ B.T + A[:, :1]
def transposed(A, B): return B @ A.T
def unbounded(A, B): return np.where(cdist(A, B) > 0, 1.0, np.inf)
"""


@pytest.fixture
def own(tmp_path):
    """Writes kernel/mine.yaml for a name in MODULE, and returns the module's file."""
    module = tmp_path / f"kernels_{tmp_path.name}.py"
    module.write_text(MODULE)
    (tmp_path / "kernel").mkdir()

    def write(name, more=""):
        (tmp_path / "kernel/mine.yaml").write_text(
            f"_target_: {module.stem}.{name}\nname: mine\n{more}"
        )
        return module

    return write


def outcomes(found):
    return [
        (fold.chosen, fold.predictions.tolist(), fold.size["n_support"]) for fold in found.folds
    ]


@pytest.mark.parametrize(("name", "keys"), [("gauss", "grid:\n  "), ("Gauss", "")])
def test_a_users_function_or_class_equals_the_built_in_kernel(name, keys, own, tmp_path):
    own(name, keys + "gamma: [0.01, 0.1]\n")
    ours = result("dataset=wine kernel=mine C=[1,10]", config_dirs=[tmp_path])
    assert outcomes(ours) == outcomes(result("dataset=wine kernel.gamma=[0.01,0.1] C=[1,10]"))


@pytest.mark.slow
def test_editing_the_function_computes_the_cell_again(own, tmp_path, harness):
    module = own("gauss", "gamma: 0.1\n")
    line = f"kernel=mine C=1 baselines=[] --config-dir {tmp_path}"
    assert harness(line).code == 0
    assert "already finished" in harness(line).err
    module.write_text(MODULE.replace("-gamma", "-2 * gamma"))
    assert "already finished" not in harness(line).err


@pytest.mark.parametrize(
    ("name", "code", "says"),
    [
        ("distance", 0, "smallest eigenvalue -"),
        ("lopsided", 2, "not symmetric"),
        ("transposed", 2, "shape (3, 2)"),
        ("unbounded", 2, "not finite"),
        ("gauss", 2, "gamma"),
        ("absent", 2, "Cannot import"),
    ],
)
def test_a_users_kernel_is_examined_on_the_data(name, code, says, own, tmp_path, harness):
    own(name)
    finished = harness(f"kernel=mine --dry-run --config-dir {tmp_path}")
    assert (finished.code, says in finished.err) == (code, True)


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (" ", "."), (";", ",")])
def test_a_precomputed_matrix_equals_its_kernel_on_a_sample_too(separator, decimal, tmp_path):
    X, path = dataset("iris").X, tmp_path / "gram.csv"
    pd.DataFrame(X @ X.T).to_csv(
        path,
        sep=separator,
        decimal=decimal,
        header=False,
        index=False,
        quoting=int(separator == ","),
    )
    line = "dataset.max_rows=100 C=[0.1,1] scale=none"
    given = result(f"{line} kernel=precomputed kernel.path={path}")
    assert outcomes(given) == outcomes(result(f"{line} kernel=linear"))
    assert untimed(given.folds[0])["size"]["margin"] > 0


def test_a_precomputed_matrix_must_match_and_is_fingerprinted(tmp_path, harness):
    line = f"kernel=precomputed kernel.path={tmp_path}/gram.npy"
    seen = []
    for scale in (1, 2):
        np.save(tmp_path / "gram.npy", scale * np.eye(150))
        seen.append(cell(line).info)
    assert (seen[0].id == seen[1].id, seen[0].fingerprint == seen[1].fingerprint) == (True, False)
    np.save(tmp_path / "gram.npy", np.eye(151))
    assert "has 151 rows and 'iris' has 150" in harness(line).err


def test_a_matrix_counts_unlabelled_rows_and_needs_a_name_of_its_own(tmp_path, harness):
    lines = [f"{k % 7},{'ab'[k % 2]}" for k in range(30)]
    (tmp_path / "rows.csv").write_text("\n".join(["x,class", *lines, "3,"]))
    for scale, folder in enumerate(["experiment", "other"], 1):
        (tmp_path / folder).mkdir()
        np.save(tmp_path / folder / "K.npy", scale * np.eye(31))
    sweeps = "[kernel.path=$PRESET_DIR/K.npy, kernel.path=$PRESET_DIR/../other/K.npy]"
    (tmp_path / "experiment/two.yaml").write_text(f"sweeps: {sweeps}")
    line = f"dataset=file dataset.path={tmp_path}/rows.csv kernel=precomputed experiment=two"
    assert "Rename one" in harness(f"{line} --dry-run --config-dir", tmp_path).err

    line = line.replace("experiment=two", "C=1 baselines=[] cv.outer=2 cv.inner=2")
    assert harness(f"{line} kernel.path={tmp_path}/experiment/K.npy").code == 0
    assert (
        "another matrix of the same name"
        in harness(f"{line} kernel.path={tmp_path}/other/K.npy").err
    )


def test_the_class_and_the_keys_that_a_yaml_names_count(tmp_path):
    (tmp_path / "kernel").mkdir()

    def info(target, keys="grid: {gamma: 1}"):
        (tmp_path / "kernel/mine.yaml").write_text(f"_target_: {target}\nname: mine\n{keys}")
        return cell("kernel=mine", config_dirs=[tmp_path]).info

    rbf, laplace = (info(f"harness.kernels.vectors.{name}") for name in ("Rbf", "Laplace"))
    assert rbf.fingerprint != laplace.fingerprint
    general = info("sklearn.metrics.pairwise.pairwise_kernels", "metric: rbf\ngamma: 50")
    assert general.settings["kernel.gamma"] == 50
