"""Measures how long sweeps scale. Run it on a quiet machine, from the repository's root.

python experiments/scale.py cells [--small 200 --large 2000]
python experiments/scale.py dask [key=value ...]
"""

import argparse
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from harness.results.record import ReadingOptions
from harness.results.workspace import Workspace

HARNESS = [sys.executable, "-m", "harness"]
DATASETS = "iris,wine,wdbc,sonar,glass,vehicle,ionosphere,breast-w,moons,circles"
TINY_CELLS = "dataset.max_rows=100 kernel=linear baselines=[] cv.outer=2 cv.inner=2"
DASK_SWEEP = "dataset=vehicle search=libsvm cv.outer=7 -m"  # about a minute on two cores


def measure(arguments: list[str], workspace: Path) -> tuple[float, float]:
    """A command's wall seconds, and its main process's peak memory in MB (on Linux)."""
    environment = {**os.environ, "HARNESS_WORKSPACE": str(workspace), "MLFLOW_TRACKING_URI": ""}
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen([*HARNESS, *arguments], env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        log.seek(0)
        said = log.read().decode()
    if status or "Could not publish" in said or "no Result yet" in said:
        sys.exit(said[-2000:])
    return seconds, usage.ru_maxrss / 1024


@contextmanager
def served(workspace: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = [*HARNESS, "ui", "--workspace", str(workspace), "--port", str(port)]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "MLflow is at" in line)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def fill(workspace: Path, n_cells: int) -> None:
    """Ten real Results, one per dataset, copied under other values of C."""
    real = workspace.with_name("real")
    measure([f"dataset={DATASETS}", "C=1", *TINY_CELLS.split(), "-m"], real)
    source, home, ids = Workspace(real, print), Workspace(workspace, print), []
    for C, result in product(range(1, n_cells // 10 + 1), source.results(source.study(None))):
        ids.append(f"{len(ids):016x}")
        settings = result.cell.settings | {"C": C}
        cell = replace(result.cell, id=ids[-1], settings=settings, overrides={"C": C})
        home.save_result(replace(result, cell=cell))
    home.studies.extend("default", ids, ReadingOptions())


def costs(n_cells: int, folder: Path) -> dict[str, tuple[float, float]]:
    workspace = folder / str(n_cells)
    fill(workspace, n_cells)
    found = {name: measure([name], workspace) for name in ("results", "sync")}
    with served(workspace) as uri:
        remote = ["report", "--tracking-uri", uri]
        return found | {"report --tracking-uri": measure(remote, folder / f"empty-{n_cells}")}


def cells(small: int, large: int, folder: Path) -> None:
    few, many = costs(small, folder), costs(large, folder)
    print(f"| Command | {small} Cells | {large} Cells | Time ratio | Memory ratio |")
    print("|---|---|---|---|---|")
    for name, (seconds, memory) in few.items():
        more_seconds, more_memory = many[name]
        print(
            f"| {name} | {seconds:.1f} s, {memory:.0f} MB | {more_seconds:.1f} s, "
            f"{more_memory:.0f} MB | {more_seconds / seconds:.1f} | {more_memory / memory:.1f} |"
        )


def dask(sweep: list[str], repeats: int, folder: Path) -> None:
    seconds: dict[str, list[float]] = {"local": [], "dask": []}
    for repeat in range(repeats):  # in turns, so that a drift in the machine's speed hits both
        for name, times in seconds.items():
            times.append(measure([*sweep, f"compute={name}"], folder / f"{name}-{repeat}")[0])
    local, on_dask = map(statistics.median, seconds.values())
    print(f"local {local:.1f} s, Dask {on_dask:.1f} s, overhead {on_dask / local - 1:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cells", "dask"])
    parser.add_argument("sweep", nargs="*", metavar="key=value")
    parser.add_argument("--small", type=int, default=200)
    parser.add_argument("--large", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(["C=1"], folder / "warm-up")  # fills the caches
        if options.what == "cells":
            cells(options.small, options.large, folder)
        else:
            sweep = [*options.sweep, "-m"] if options.sweep else DASK_SWEEP.split()
            dask(sweep, options.repeats, folder)


if __name__ == "__main__":
    main()
