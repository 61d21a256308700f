"""Computes Cells as the jobs of another Hydra launcher, such as joblib or submitit.

Jobs only compute and save. This command watches the workspace, and publishes and reports as usual.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from harness.cli.launching.jobs import ORDERS, write_job
from harness.cli.launching.progress import SweepProgress
from harness.evaluation.cell import Cell
from harness.planning.config import Compute
from harness.results.record import Result
from harness.results.workspace import Workspace
from harness.running.cell_work import result_of, work_left
from harness.running.forecast.work import guessed_seconds
from harness.running.observer import Observer
from harness.running.pools.processes import shielded_from_ctrl_c

_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Launcher:
    """A `Computer` for the runner."""

    kind: str  # the name of its class
    settings: dict[str, Any]

    def __call__(
        self, cells: list[Cell], compute: Compute, workspace: Workspace, observer: Observer
    ) -> Iterator[Result]:
        (workspace.root / "logs").mkdir(parents=True, exist_ok=True)
        stamp = time.strftime("launch-%Y%m%d-%H%M%S-")
        folder = Path(tempfile.mkdtemp(prefix=stamp, dir=workspace.root / "logs"))
        jobs, settings = self._write_jobs(
            sorted(cells, key=guessed_seconds, reverse=True), compute, folder
        )
        waiting = {cell: workspace.result_stamp(cell.info.id) for cell in cells}
        costs = [sum(guessed_seconds(c) * len(c.splits.outer) for c in job) for job in jobs]
        progress = SweepProgress(folder, costs)
        observer.foresee(work_left(cells, workspace), compute.n_workers())
        with (folder / "launcher.log").open("wb") as log, shielded_from_ctrl_c():
            command = [sys.executable, "-m", "harness.cli.launching.jobs", str(folder), settings]
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        while waiting:
            observer.progress(progress.done(), progress.total)
            time.sleep(_POLL_SECONDS)
            is_over = process.poll() is not None
            for cell, before in list(waiting.items()):
                is_new = workspace.result_stamp(cell.info.id) != before
                if is_new or is_over:
                    del waiting[cell]
                    result = workspace.load_result(cell.info.id) if is_new else None
                    result = result or workspace.finish(_lost(cell, folder))
                    observer.ended(result)
                    yield result
        observer.progress(progress.total, progress.total)
        process.wait()
        progress.remove_files()
        for path in folder.glob(ORDERS):
            path.unlink()

    def _write_jobs(
        self, cells: list[Cell], compute: Compute, folder: Path
    ) -> tuple[list[list[Cell]], str]:
        """A job per Cell. Jobs on this machine share its cores.

        Returns each job's Cells, and the launcher's settings as JSON.
        """
        shares, settings = [[cell] for cell in cells], self.settings
        if self.kind in ("JoblibLauncher", "LocalLauncher"):
            cores = compute.n_workers()
            at_once = min(cores, max(settings.get("n_jobs", 0), 0) or cores, len(cells))
            compute = replace(compute, workers=cores // at_once)
            if self.kind == "JoblibLauncher":
                settings = settings | {"n_jobs": at_once}
            else:  # submitit's has no queue, and starts all its jobs at once
                shares = [cells[first::at_once] for first in range(at_once)]
        for number, share in enumerate(shares):
            write_job(folder, number, share, compute)
        return shares, json.dumps(settings)


def chosen_launcher(settings: dict[str, Any]) -> Launcher | None:
    """None for Hydra's default, under which one pool runs the work of all Cells."""
    kind = str(settings.get("_target_")).rpartition(".")[2]
    return None if kind == "BasicLauncher" else Launcher(kind, settings)


def _lost(cell: Cell, folder: Path) -> Result:
    return result_of(cell, "failed", f"Its job ended without a Result. See logs/{folder.name}.")
