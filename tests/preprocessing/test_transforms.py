"""`transform`: along spectra, and by a scikit-learn transformer from a YAML."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler
from sklearn.svm import SVC

from harness import benchmark
from harness.analysis.findings.recommendation import recommendation
from harness.analysis.findings.surface import surfaces
from harness.cli.composition.sweep import compose_sweep
from harness.data.dataset import Column
from harness.errors import InputError
from harness.explaining.fitting import explain
from harness.models.saving import save
from harness.models.stored_form import load, require_storable
from harness.planning.plan import plan
from harness.preprocessing.spectra import along_rows, looks_like_spectra, spectra_among
from harness.report.methods import methods
from harness.results.cell_names import shared_overrides
from harness.results.record import ReadingOptions
from harness.running.pools.pool import ThreadPool
from harness.tracking.view import as_runs
from tests.models.made import file_keys, mixed_table, trained
from tests.support import cell, cells, compared, compute, dataset, from_arrays, words

SMALL = "cv.outer=2 cv.inner=2 C=[1,8] kernel.gamma=0.03"


def spectra(n_rows=60):
    """A small peak tells the class, under a baseline and a gain that differ from row to row."""
    rng, t, y = np.random.default_rng(0), np.linspace(0, 1, 40), np.arange(n_rows) % 2
    peak = np.exp(-(((t - 0.5) / 0.1) ** 2)) * (1 + 0.2 * y[:, None])
    slope = rng.normal(0, 3, (n_rows, 1)) * t + rng.normal(0, 9, (n_rows, 1))
    X = peak + slope + rng.normal(0, 0.002, peak.shape)
    return pd.DataFrame(X, columns=[f"nm{900 + 2.5 * k}" for k in range(40)]), y


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Its keys and its rows: spectra with a gap, beside a number, a category and a text."""
    (X, y), rng = spectra(), np.random.default_rng(1)
    X.iloc[3, 7] = np.nan
    X = X.assign(weight=rng.normal(size=60), site=rng.choice(["a", "b"], 60), kind=y)
    X["remark"] = rng.choice(["dry and pale", "wet and dark"], 60)
    X.to_csv(path := tmp_path_factory.mktemp("spectra") / "rows.csv", index=False)
    return f"dataset=file dataset.path={path} dataset.target=kind dataset.text=remark", X


@pytest.mark.parametrize("name", ["snv", "d1", "d2", "snv_d1", "snv_d2"])
def test_each_is_scipys(name):
    expected = X = spectra()[0].to_numpy()
    if "snv" in name:
        expected = stats.zscore(X, axis=1, ddof=1)
    if "d" in name:
        expected = signal.savgol_filter(expected, 11, 2, deriv=int(name[-1]))
    np.testing.assert_allclose(along_rows(name, X), expected, atol=1e-12)


def test_a_gap_is_interpolated_and_flat_or_empty_rows_do_no_harm():
    X = np.vstack([np.arange(12.0), np.full(12, 0.1), np.full(12, np.nan)])
    X[0, 4] = np.nan
    np.testing.assert_allclose(along_rows("d1", X)[:, 4], [1, 0, np.nan], atol=1e-12)
    assert not along_rows("snv", X)[1].any()
    assert np.isnan(along_rows("snv_d2", X[2:])).all()
    assert np.isnan(X[0, 4])


def test_each_spectrum_is_found_by_its_names():
    names = ["age", *(f"nir_{k}" for k in range(11)), *(f"{k / 2}" for k in range(12))]
    found = spectra_among([Column(name) for name in names])
    assert [each.tolist() for each in found] == [list(range(1, 12)), list(range(12, 24))]


def test_the_search_finds_a_derivative_and_names_it(table):
    line = f"{table[0]} {SMALL} transform=spectra importance=true reduce=anova reduce.k=5"
    svm, tree = results = compute(cells(line))
    assert all("d" in f.inner.candidates[f.chosen]["transform"] for f in svm.folds)
    assert tree.cell.settings["transform"] == svm.cell.settings["transform"]
    assert all(len(f.kept) == 5 and {*f.kept} < {*table[1]} for f in svm.folds)
    group = compared(results)
    name = cell(f"{table[0]} {recommendation(group).keys}").info.settings["transform"]
    assert surfaces(group)[0].label.endswith(f"transform={name}")
    assert as_runs(results, ReadingOptions())[0].params["transform"].startswith("[none,snv,")
    assert "SNV with Savitzky and Golay's second derivative" in methods([group])


def test_a_sweeps_cells_keep_their_names_and_ids_apart():
    infos = [each.info for each in cells("dataset=sonar transform=none,snv baselines=[]")]
    assert len({each.id for each in infos}) == 2
    assert not shared_overrides(infos)


def test_a_saved_model_predicts_raw_spectra(table, tmp_path):
    model, only = trained(f"{table[0]} {SMALL} transform=[d1,d2] tune_rows=40 region_rows=25")
    save(model, only.dataset, {}, tmp_path / "model")
    loaded, rows = load(tmp_path / "model", "it"), table[1]
    np.testing.assert_array_equal(loaded.decision_function(rows), model.decision_function(rows))
    assert (loaded.predict(rows).astype(int) == rows["kind"]).mean() > 0.95


def test_explain_gives_the_trees_rule_in_the_derivatives_units(table):
    svm, tree = cells(f"{table[0]} C=1 kernel.gamma=0.03 transform=d2")
    with closing(ThreadPool(1)) as pool:
        name, threshold = explain(svm, tree, pool).tree_rules[0].split(" ≤ ")
    X = table[1].filter(like="nm")
    values = along_rows("d2", X.to_numpy())[:, list(X).index(name[3:-1])]
    assert values.min() < float(threshold) < values.max()


def test_only_spectra_get_the_suggestion(table):
    for keys, count in (("", 1), ("transform=none", 0), ("transform=snv", 0)):
        notes = plan(compose_sweep(words(f"{table[0]} {keys}"), True, []).jobs).notes
        assert sum("transform" in note for note in notes) == count
    rng = np.random.default_rng(0)
    one_factor = rng.normal(size=(60, 1)) + rng.normal(0, 0.01, (60, 40))
    assert not looks_like_spectra(from_arrays(one_factor, np.arange(60) % 2))
    assert not looks_like_spectra(dataset("sonar"))


def test_what_cannot_be_transformed_is_refused():
    with pytest.raises(InputError, match=r"transform=snv cannot work on 'iris'.* 11 numeric"):
        benchmark("iris", transform="spectra")
    with pytest.raises(InputError, match="Unknown transform 'svn'"):
        cell("transform=svn")


def own(folder, text, line="dataset=wine"):
    (folder / "transform").mkdir(exist_ok=True)
    (folder / "transform" / "own.yaml").write_text(text)
    return f"{line} transform=own", None, [folder]


def test_a_pipeline_from_a_yaml_is_fitted_inside_the_folds(tmp_path):
    text = """steps:
    - estimator: sklearn.preprocessing.PowerTransformer
    - {estimator: sklearn.feature_selection.SelectKBest, params: {k: 3}}"""
    line = "dataset=wine C=1 kernel.gamma=0.5 cv.outer=2"
    only = cell(*own(tmp_path, text, line))
    X, y = only.dataset.X, only.dataset.y
    theirs = make_pipeline(PowerTransformer(), SelectKBest(k=3), StandardScaler(), SVC(gamma=0.5))
    for split in only.splits.outer:
        ours = only.tuner.fit(only.dataset, split, {"C": 1.0, "gamma": 0.5})
        theirs.fit(X[split.train], y[split.train])
        rows = X[split.test]
        np.testing.assert_allclose(ours.preprocessor.transform(rows), theirs[:-1].transform(rows))
    assert cell(*own(tmp_path, text.replace("k: 3", "k: 4"), line)).info.id != only.info.id


def test_it_is_saved_beside_categories_and_gaps(tmp_path):
    mixed_table().to_csv(tmp_path / "rows.csv", index=False)
    text = "estimator: sklearn.preprocessing.PolynomialFeatures"
    line, _, folders = own(tmp_path, text, f"{file_keys(tmp_path / 'rows.csv')} {SMALL}")
    model, only = trained(line, config_dirs=folders)
    require_storable(only)
    names = model.pipeline.preprocessor.feature_names(only.dataset.columns)
    assert {"own(size count)", "colour=red"} < {*names}
    save(model, only.dataset, {}, tmp_path / "model")
    values = [m.decision_function(mixed_table()) for m in (model, load(tmp_path / "model", "it"))]
    np.testing.assert_array_equal(*values)


def test_parameters_may_be_ranges_estimators_and_functions(tmp_path):
    text = """estimator: sklearn.compose.ColumnTransformer
params:
  transformers:
  - [a, {estimator: sklearn.preprocessing.MinMaxScaler, params: {feature_range: [2, 3]}}, [0]]
  - - b
    - estimator: sklearn.feature_selection.SelectKBest
      params: {k: 1, score_func: {function: sklearn.feature_selection.chi2}}
    - [1, 2]"""
    only = cell(*own(tmp_path, text, "dataset=iris scale=none"))
    X = only.spec.learner.preprocessor(only.dataset, {}, 0).fit_transform(
        only.dataset.X, only.dataset.y
    )
    np.testing.assert_allclose([X[:, 0].min(), X[:, 0].max()], [2, 3])
    np.testing.assert_array_equal(X[:, 1], only.dataset.X[:, 2])
    assert "0x" not in only.info.settings["transform.own"]


def test_only_a_trusted_function_is_saved(tmp_path):
    text = "estimator: sklearn.feature_selection.SelectKBest\nparams: {k: 1}"
    line, _, folders = own(tmp_path, text, "dataset=iris C=1 kernel.gamma=1")
    model, only = trained(line, config_dirs=folders)
    require_storable(only)
    save(model, only.dataset, {}, tmp_path / "model")
    values = [m.decision_function(only.dataset.X) for m in (model, load(tmp_path / "model", "it"))]
    np.testing.assert_array_equal(*values)
    text = text.replace("k: 1", "score_func: {function: scipy.stats.f_oneway}")
    with pytest.raises(InputError, match="fit cannot save transform=own"):
        require_storable(cell(*own(tmp_path, text, "dataset=iris")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: []", "must hold an estimator"),
        ("estimator: math.sqrt", "no scikit-learn estimator"),
        ("estimator: sklearn.svm.SVC", "cannot transform"),
        ("{estimator: sklearn.decomposition.PCA, params: {k: 2}}", "argument 'k'"),
    ],
)
def test_a_bad_yaml_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        cell(*own(tmp_path, text))
