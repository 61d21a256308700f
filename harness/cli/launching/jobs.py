"""The jobs of a Hydra launcher, and the program that hands them to it, whose output is a log.

    python -m harness.cli.launching.jobs FOLDER LAUNCHER_SETTINGS_AS_JSON

FOLDER lies in the workspace's logs and holds a file of orders for each job. Hydra's config is
empty but for the job's number, so nothing that Hydra saves can hold a password.
"""

import json
import pickle
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra import initialize
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from omegaconf import DictConfig

from harness.cli.composition.overrides import quoted
from harness.errors import InputError
from harness.results.files import write_atomically
from harness.results.workspace import Workspace
from harness.running.pools.release import WithSameCode

if TYPE_CHECKING:
    from harness.evaluation.cell import Cell
    from harness.planning.config import Compute

ORDERS = "*.orders"


def write_job(folder: Path, number: int, cells: "list[Cell]", compute: "Compute") -> None:
    from harness.evaluation.fingerprint import code_digest

    # Pickled twice, since the Cells' classes may be found only through the path.
    checks = [WithSameCode(cell.tuner) for cell in cells]  # a job may queue for days
    orders = (sys.path, code_digest(), pickle.dumps((cells, compute, checks)))
    write_atomically(folder / f"{number}.orders", pickle.dumps(orders))


def run_job(folder: Path, config: DictConfig) -> None:
    from harness.running.pools.processes import warm_up

    warm_up()

    from harness.cli.launching.progress import JobProgress
    from harness.evaluation.fingerprint import code_digest
    from harness.running.runner import on_pool

    path, digest, content = pickle.loads((folder / f"{config.job}.orders").read_bytes())
    if digest != code_digest():
        raise InputError("This job has other code or libraries than the command that launched it.")
    sys.path += [entry for entry in path if entry not in sys.path]
    cells, compute, _ = pickle.loads(content)
    workspace = Workspace(folder.parents[1], print)
    for result in on_pool(cells, compute, workspace, JobProgress(folder, config.job)):
        print(result.cell.id, result.status, result.reason)


def main(folder: Path, settings: dict[str, Any]) -> None:
    ConfigStore.instance().store("chosen", settings, "hydra/launcher")
    jobs = f"+job=range({len(list(folder.glob(ORDERS)))})"
    with initialize(config_path=None, job_name="svm-harness", version_base="1.3"):
        hydra = GlobalHydra.instance().hydra
        assert hydra is not None
        everything = ["hydra/launcher=chosen", f"hydra.sweep.dir={quoted(str(folder))}", jobs]
        hydra.multirun(None, partial(run_job, folder), everything)


if __name__ == "__main__":
    from harness.cli.launching import (
        jobs as launcher_jobs,
    )  # under its own name, by which jobs find `run_job`

    launcher_jobs.main(Path(sys.argv[1]), json.loads(sys.argv[2]))
