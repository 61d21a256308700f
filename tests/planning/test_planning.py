"""From a command line to Cells, or to one clear message."""

from dataclasses import replace

import pytest

from harness.cli.composition.sweep import compose_sweep
from harness.results.cell_names import learner_label
from tests.support import candidates, cell, cells


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("dataset=irs", "Did you mean 'iris'"),
        ("kernel=gauss", "Unknown kernel 'gauss'"),
        ("kernel.gama=1", "Did you mean 'kernel.gamma'"),
        ("gamma=1", "Did you mean 'kernel.gamma'"),
        ("kernel.gamma=scale", "1/p"),
        (f"describe {__file__}", "dataset=file dataset.path="),
        ("experiment=mine", "--config-dir"),
        ("c=1", "Did you mean 'C'"),
        ("+colour=red", "colour"),
        ("C=-1", "C must be a number above 0"),
        ("C=[1,nan]", "C must be a number above 0"),
        ("C=[]", "nothing to try"),
        ("C=1,10", "Add -m"),
        ("C=[1,", "Cannot read"),
        ("nu=2", "at most 1"),
        ("kernel=poly kernel.degree=2.5", "whole number"),
        ("kernel.sigma=1 kernel.gamma=1", "Give one"),
        ("kernel=[rbf,linear]", "kernel=auto"),
        ("multiclass=[ovo,ova]", "cannot be tuned"),
        ("metric=accuracy", "Unknown metric"),
        ("cv.outer=1", "cv.outer=1 is not allowed"),
        ("cv.inner=41", "cv.inner=40 or less"),
        ("reduce.name=lda", "reduce.name=lda"),
        ("kernel=auto kernel.kernels=[spectrum,rbf]", "different inputs"),
        ("seed=-1", "seed=-1"),
        ("compute.memory=lots", "such as 4GB"),
        ("dataset=moons dataset.n_rows=1", "at least two classes"),
        ("dataset.noise=1", "applies only to dataset=circles, friedman, moons, sinc, xor"),
        ("dataset=glob(q*) -m", "matches nothing"),
        ("learner=nu_svm class_weight=balanced", "would ignore"),
        ("baselines=[forrest]", "Did you mean 'forest'"),
        ("dataset=letter kernel=laplace search=libsvm compute.memory=1GB", "2.05 GB"),
        ("compute.workers=1,2 -m", "cannot be swept"),
        ("dataset=iris sonar", "key=value"),
        ("reslts", "Did you mean 'results'"),
        ("--fast", "--fast"),
        ("~seed", "seed=None is not allowed"),
        ("study=${sed}", "Cannot work out study"),
        ("study=${hydra:job.num}", "hydra:job.num has no value"),
        ("hydra/sweeper=nonsense", "hydra/sweeper=nonsense is not supported"),
        ("hydra.sweep.dir=x -m", "hydra.sweep.dir=x is not supported. All output goes to"),
        ("hydra/launcher=nonsense", "Others come with"),
        ("hydra.launcher.n_jobs=2", "needs a launcher"),
        ("hydra/launcher=joblib hydra.launcher.jobs=2", "hydra.launcher.jobs"),
        ("hydra/launcher=joblib,basic -m", "cannot be swept"),
        ("describe hydra/launcher=joblib", "describe has no use for it"),
        ("results", "no results"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(line, says, harness, workspace):
    finished = harness(line)
    assert (finished.code, finished.out) == (2, "")
    assert says in finished.err
    assert not workspace.exists()


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("dataset=sonar multiclass=ovo,ova", 2),
        ("dataset=iris multiclass=ovo,ova,ovr", 3),
        ("C=1,1.0,[1]", 2),
        ("learner=tree kernel=linear,rbf scale=none,standard", 1),
        ("learner=c_svm,nu_svm C=1,10", 4),
        ("kernel=linear,rbf kernel.gamma=1,2", 4),
        ("dataset=iris,moons dataset.n_rows=50,60", 6),
        ("dataset=glob(w*)", 4),
        ("experiment=quick kernel=poly", 6),
    ],
)
def test_cells_that_differ_in_an_axis_that_does_not_apply_are_one(line, count):
    assert len(cells(line)) == count


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ("learner=knn learner.grid.n_neighbors=1,3", "knn learner.grid.n_neighbors={}|1|3"),
        ("kernel.grid.gamma=1,2", "c_svm rbf ovo kernel.grid.gamma={}|1|2"),
        ("kernel=auto kernel.kernels=[rbf],[poly]", "c_svm auto ovo kernel.kernels=[{}]|rbf|poly"),
        ("learner=tree kernel.grid.gamma=1,2", "{}|tree"),
    ],
)
def test_a_swept_key_of_a_yaml_names_its_cells(line, labels):
    pattern, *values = labels.split("|")
    found = [learner_label(each.info) for each in cells(f"baselines=[] {line}")]
    assert found == [pattern.format(value) for value in values]


@pytest.mark.parametrize("change", ["seed=1", "cv.inner=4", "metric=auc", "dataset.max_rows=149"])
def test_whatever_changes_a_result_changes_the_id(change):
    assert cell(change).info.id != cell("").info.id


def test_the_seed_counts_where_it_changes_no_split():
    forest = cell("learner=forest")
    reseeded = replace(forest, tuner=replace(forest.tuner, spec=replace(forest.spec, seed=1)))
    assert reseeded.info.id != forest.info.id


def test_the_search_is_in_the_fingerprint_and_not_in_the_id():
    path, plain = cell("search=path").info, cell("search=libsvm").info
    assert path.id == plain.id
    assert path.fingerprint != plain.fingerprint


def test_a_repeated_key_gets_a_note(harness):
    finished = harness("C=1 kernel=linear C=[1,2] kernel=linear baselines=[] --dry-run")
    assert "C=[1,2]" in finished.out
    assert finished.err == "Note: C is given more than once, and only the last counts.\n"


def test_a_dry_run_counts_fits_and_notes_unused_keys(harness, workspace):
    finished = harness("dataset=sonar --dry-run nu=0.1 multiclass=ova -m kernel=rbf cp=0.1")
    assert "2 Cells, 835 fits" in finished.out  # 5 x (30 x 5 + 1) + 5 x (3 x 5 + 1)
    noted = [line.split()[1] for line in finished.err.splitlines() if "no effect" in line]
    assert noted == ["nu", "multiclass"]
    assert not workspace.exists()


@pytest.mark.parametrize("text", ["é (1), ~x=2", "${oc.env:HOME}", "it's \\${a} \\", "???", "[a]"])
def test_names_arrive_as_typed(text):
    (job,) = compose_sweep([f"workspace={text}"], True, []).jobs
    assert job["workspace"] == text


def test_a_baseline_and_a_preset_are_one_yaml_each(tmp_path, harness):
    for group in ("learner", "experiment"):
        (tmp_path / group).mkdir()
    (tmp_path / "learner/bayes.yaml").write_text(
        "_target_: harness.learners.baseline.Baseline\nname: bayes\n"
        "estimator: sklearn.naive_bayes.GaussianNB\n"
    )
    (tmp_path / "experiment/mine.yaml").write_text(
        "baselines: [bayes]\nhydra: {sweeper: {params: {dataset: 'iris,wine'}}}\n"
    )
    planned = cells("experiment=mine,quick kernel=poly", [tmp_path])
    assert [each.info.learner for each in planned].count("bayes") == 2
    assert len(planned) == 8

    (tmp_path / "learner/bayes.yaml").rename(tmp_path / "learner/knn.yaml")
    assert "already a learner 'knn'" in harness("--config-dir", tmp_path).err


BASELINE = "_target_: harness.learners.baseline.Baseline\n"


def test_a_yaml_means_the_same_as_a_learner_and_as_a_baseline(tmp_path):
    (tmp_path / "learner").mkdir()
    (tmp_path / "learner/bayes.yaml").write_text(
        f"{BASELINE}name: bayes\nestimator: sklearn.naive_bayes.GaussianNB\n"
        "grid: {var_smoothing: [1e-3, 1.5e2, 2E+1, 1.0e-9]}"
    )
    (only,) = cells("learner=bayes baselines=[bayes]", [tmp_path])
    assert [each["var_smoothing"] for each in candidates(only)] == [0.001, 150, 20, 1e-9]


@pytest.mark.parametrize(
    ("group", "text", "says"),
    [
        ("learner", BASELINE, "learner.estimator"),
        ("learner", BASELINE + "estimator: sklearn.linear_model.Ridge", "cannot predict classes"),
        ("learner", BASELINE + "estimator: sklearn.multiclass.OneVsRestClassifier", "no arguments"),
        ("learner", "_target_: harness.learners.tree.Tree\ngrid: {cp: 0}", "min_leaf"),
        ("kernel", "_target_: sklearn.gaussian_process.kernels.Matern\nnu: 0.5", "called nu"),
        ("kernel", "_target_: harness.kernels.vectors.Poly\ngrid: {degree: 2}", "gamma, coef0"),
    ],
)
def test_an_incomplete_yaml_names_what_it_lacks(group, text, says, tmp_path, harness):
    (tmp_path / group).mkdir()
    (tmp_path / group / "mine.yaml").write_text(f"name: mine\n{text}\n")
    finished = harness(f"{group}=mine --dry-run --config-dir", tmp_path)
    assert (finished.code, says in finished.err) == (2, True)
