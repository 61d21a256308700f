"""The command's configs against Hydra's own, and each of Hydra's flags and keys."""

import pytest
import yaml
from hydra import compose, initialize_config_dir
from hydra._internal.utils import get_args_parser
from omegaconf import OmegaConf

from harness.api.keywords import jobs_for
from harness.cli.composition.sweep import compose_sweep
from harness.errors import InputError
from harness.locations import CONF
from harness.planning.catalog import GROUPS, Catalog
from harness.yaml_files import at, flattened
from tests.support import candidates, cells, command, words

GLOBAL = "# @package _global_\nstudy: s\n"
FILES = {
    "experiment/base": GLOBAL + "defaults: [override /dataset: wine]\nmetric: auc",
    "experiment/child": GLOBAL + "defaults: [/experiment/base, optional /site: none]\nseed: 3",
    "experiment/folds": "# @package cv\nouter: 7",
    "experiment/a/b": GLOBAL + "C: 1e-3\nseed: ???\nclass_weight: {a: 2}",
    "experiment/asks": "defaults: ['override /kernel': '???']\nlearner: {grid: {C: '???'}}",
    "experiment/twice": "seed: 1\nseed: 2",
    "experiment/loop": "defaults: [loop]",
    "experiment/windows": r"sweeps: ['dataset=file dataset.path=C:\data\x.csv']",
    "experiment/queue": "defaults: [override /hydra/launcher: slurm]\nhydra: {mode: MULTIRUN}",
    "experiment/moved": "hydra: {run: {dir: x}}",
    "hydra/launcher/slurm": "defaults: [submitit_slurm]\ncpus_per_task: ${compute.workers}",
    "dataset/lab/mine": "defaults: [file, _self_]\ntarget: kind",
    "cv/fast": "inner: 2",
    "workspace/unrelated": "",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conf")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.yaml").write_text(text)
    return folder


def jobs(line, *folders):
    return compose_sweep(words(line), False, list(folders)).jobs


@pytest.mark.parametrize(
    "line",
    [
        "dataset=file learner=knn kernel=poly reduce=pca compute=dask cv.outer=3 study=s_${seed}",
        "dataset=moons seed=4 C=[1,1e3] kernel.gamma=null 'cv.inner=${cv.outer}'",
        "learner=logistic +learner.grid.tol=0.1 ++learner.capped=false ~learner.grid.C",
        "experiment=child",
        "experiment=folds study=s",
        "experiment=a/b dataset=lab/mine +cv=fast baselines.0=knn kernel={gamma:2}",
    ],
)
def test_a_job_is_what_hydra_composes(line, folder):
    (job,) = jobs(line, folder)
    with initialize_config_dir(str(CONF), version_base="1.3"):
        hydras = compose("config", [*words(line), f"hydra.searchpath=['{folder}']"])
    assert job.values == OmegaConf.to_container(hydras, resolve=True)


def test_python_reads_each_yaml_as_hydra_does():
    for group in set(GROUPS) - {"experiment"}:
        for name in Catalog().paths(group):
            assert jobs_for([{group: name}], {})[0].values == jobs(f"{group}={name}")[0].values


@pytest.mark.parametrize(
    ("line", "key", "expected"),
    [
        ("experiment=child", "dataset.name", "wine"),
        ("experiment=asks kernel=poly learner.grid.C=2", "study", "asks"),
        ("experiment=windows", "dataset.path", r"C:\data\x.csv"),
        ("+experiment=a/b class_weight={01:3}", "class_weight", {"a": 2, "01": "3"}),
        ("experiment=a/b ~C ~nu ~baselines", "baselines", None),
        ("dataset=wine study=${hydra:runtime.choices.dataset} workspace=x", "study", "wine"),
        ("dataset=file dataset.missing=[???,${x}]", "dataset.missing", ["???", "${x}"]),
    ],
)
def test_a_key_gets_its_value(line, key, expected, folder):
    assert [at(job.values, key, "absent") for job in jobs(line, folder)] == [expected]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("experiment=asks", "You must specify 'kernel'"),
        ("experiment=asks kernel=poly", "learner.grid.C is .* needs a value"),
        ("experiment=twice", "duplicate key seed"),
        ("experiment=loop", "builds on itself"),
        ("experiment=moved", "hydra.run.dir=x is not supported"),
    ],
)
def test_a_faulty_preset_is_refused(line, says, folder):
    with pytest.raises(InputError, match=says):
        jobs(line, folder)


def test_a_job_knows_which_keys_were_given(folder):
    keys = [
        "metric",
        "seed",
        "C",
        "cv.outer",
        "cv.inner",
        "dataset.target",
        "dataset.quote",
        "threshold",
    ]
    line = "experiment=child dataset=lab/mine cv={outer:5} threshold=null"
    (in_python,) = jobs_for([{}], {"cv.inner": 5, "C": None})
    given = [[*filter(job.is_given, keys)] for job in (*jobs(line, folder), *jobs(""), in_python)]
    assert given == [["metric", "seed", "cv.outer", "dataset.target"], [], ["cv.inner"]]


def test_a_preset_chooses_the_launcher_and_the_mode(folder):
    line = "experiment=queue C=1,2 compute.workers=3 hydra.launcher.timeout_min=9"
    sweep = compose_sweep(words(line), False, [folder])
    assert [job["C"] for job in sweep.jobs] == [1, 2]
    assert {("cpus_per_task", 3), ("timeout_min", 9)} < {
        item for item in sweep.launcher().items() if isinstance(item[1], int)
    }


def test_each_of_hydras_flags_and_other_keys_works_or_is_refused_by_name(harness):
    working = {"help", "version", "cfg", "resolve", "package", "run", "multirun", "config_dir"}
    flags = [a.option_strings for a in get_args_parser()._actions if a.dest not in working]
    with initialize_config_dir(str(CONF), version_base="1.3"):
        own = OmegaConf.to_container(compose("config", return_hydra_config=True).hydra)
    groups = [group for group in own["runtime"].pop("choices") if group.startswith("hydra/")]
    keys = [key for key in (*flattened(own, "hydra."), *groups) if "launcher" not in key]
    for name in {*(flag for each in flags for flag in each), *keys} - {"--info", "-i"}:
        finished = harness(f"{name}=1")
        assert (finished.code, name in finished.err) == (2, True), finished.err
        assert "not supported" in finished.err or "a preset's YAML" in finished.err


def test_cfg_prints_the_config_without_our_classes(harness):
    assert harness("study=s_${seed} -r --cfg job -p study").out == "s_${seed}\n"
    shown = harness("study=s_${seed} seed=1,2 -m hydra/sweeper=basic --cfg job --resolve").out
    assert [job["study"] for job in yaml.safe_load_all(shown)] == ["s_1", "s_2"]
    assert "harness." not in shown
    assert "n_jobs: -1" in harness("hydra/launcher=joblib --cfg hydra").out
    assert "kernel/poly" in command("kernel=poly --info").out


def test_an_interpolation_means_the_same_in_a_learner_and_in_a_baseline(tmp_path):
    (tmp_path / "learner").mkdir()
    (tmp_path / "learner/near.yaml").write_text(
        "_target_: harness.learners.baseline.Baseline\n"
        "estimator: sklearn.neighbors.KNeighborsClassifier\ngrid:\n  n_neighbors: ${seed}\n"
    )
    (alone,) = cells("learner=near baselines=[] seed=3", [tmp_path])
    _, beside = cells("baselines=[near] seed=3", [tmp_path])
    assert (alone.info.id, candidates(beside)) == (beside.info.id, [{"n_neighbors": 3}])


def test_sigma_reaches_a_users_own_rbf(harness, tmp_path):
    (tmp_path / "kernel").mkdir()
    own = (CONF / "kernel/rbf.yaml").read_text("utf-8").replace("name: rbf", "name: mine")
    (tmp_path / "kernel/mine.yaml").write_text(own, "utf-8")
    line = "kernel=mine kernel.sigma=2 C=1"
    assert candidates(cells(line, [tmp_path])[0]) == [{"C": 1, "gamma": 0.125}]
    assert "no effect" not in harness(line, "--dry-run", "--config-dir", tmp_path).err
