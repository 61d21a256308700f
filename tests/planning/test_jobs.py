"""The one way from keys to Cells, against Hydra itself and against the first release."""

from pathlib import Path

import pytest
import yaml
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

from harness.cli.sweep import compose_sweep
from harness.locations import CONF
from tests.support import cells, words

FIRST_IDS = yaml.safe_load(Path(__file__).with_name("cell-ids-1.yaml").read_text("utf-8"))


@pytest.mark.parametrize("line", FIRST_IDS)
def test_a_sweep_has_the_first_releases_cell_ids(line):
    assert sorted(cell.info.id for cell in cells(line)) == FIRST_IDS[line].split()


@pytest.mark.parametrize(
    "line",
    [
        "",
        "dataset=file learner=knn kernel=poly reduce=pca compute=dask cv.outer=3",
        "dataset=moons seed=4 C=[1,1e3] kernel.gamma=null 'cv.inner=${cv.outer}'",
        "learner=logistic +learner.grid.tol=0.1 ++learner.capped=false learner.grid.C=2",
    ],
)
def test_a_job_is_what_hydra_composes(line):
    with initialize_config_dir(str(CONF), version_base=None):
        hydras = OmegaConf.to_container(compose("config", words(line)), resolve=True)
    (job,) = compose_sweep(words(line), False, []).jobs
    assert job.values == hydras


def test_an_interpolation_means_the_same_in_a_learner_and_in_a_baseline(tmp_path):
    (tmp_path / "learner").mkdir()
    (tmp_path / "learner/near.yaml").write_text(
        "_target_: harness.learners.baseline.Baseline\n"
        "estimator: sklearn.neighbors.KNeighborsClassifier\ngrid:\n  n_neighbors: ${seed}\n"
    )
    (alone,) = cells("learner=near baselines=[] seed=3", [tmp_path])
    _, beside = cells("baselines=[near] seed=3", [tmp_path])
    assert (alone.info.id, beside.info.candidates) == (beside.info.id, [{"n_neighbors": 3}])


def test_sigma_reaches_a_users_own_rbf(harness, tmp_path):
    (tmp_path / "kernel").mkdir()
    own = (CONF / "kernel/rbf.yaml").read_text("utf-8").replace("name: rbf", "name: mine")
    (tmp_path / "kernel/mine.yaml").write_text(own, "utf-8")
    line = "kernel=mine kernel.sigma=2 C=1"
    assert cells(line, [tmp_path])[0].info.candidates == [{"C": 1, "gamma": 0.125}]
    assert "no effect" not in harness(line, "--dry-run", "--config-dir", tmp_path).err
