"""Times the harness and its peers side by side. Run it on an otherwise idle machine.

Usage: bench.py [part ...] [key=value ...]
By default: rbf, others, regression, weights, linear, liquid and command, in about ten minutes.
On request: learnt, novelty, peers, answer, workers, rows and large.
The keys choose the data of `linear` and of `large`.
"""

import json
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import median

import bench_cells
import bench_learnt
import bench_liquid
import bench_novelty
import bench_search
import footprint
import numpy as np
from studies import cell, markdown_row
from threadpoolctl import threadpool_limits

from harness.running.execution import execute
from harness.running.observer import Observer
from harness.running.pools.pool import ProcessPool

GRID_3X3 = "C=[1,16,256] kernel.gamma=[0.03,0.125,0.5]"


def given_data() -> str:
    return shlex.join(each for each in sys.argv[1:] if "=" in each)


def linear() -> None:
    """By default on simulated rows, of which 3% are a class that overlaps the other."""
    with tempfile.TemporaryDirectory() as folder:
        rng = np.random.default_rng(0)
        is_rare = rng.random(5000) < 0.03
        rows = np.column_stack([rng.normal(is_rare[:, None], size=(len(is_rare), 3)), is_rare])
        np.savetxt(f"{folder}/rare.csv", rows, "%g", ",", header="a,b,c,label", comments="")
        bench_cells.linear(given_data() or f"dataset=file dataset.path={folder}/rare.csv")


def timed(*arguments: object, folder: str) -> tuple[float, str]:
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return time.perf_counter() - started, done.stdout


def command() -> None:
    """The whole command in a new workspace, against a plain script."""
    print(markdown_row("Data", "plain script", "harness", "ratio", "nested errors"))
    print(markdown_row(*["---"] * 5))
    with tempfile.TemporaryDirectory() as folder:
        timed("-m", "harness", "workspace=.", folder=folder)  # fills the caches
    for line in ("iris", "spambase dataset.max_rows=2000"):
        data = cell(f"dataset={line}").dataset
        with tempfile.TemporaryDirectory() as folder:
            np.savez(f"{folder}/data.npz", X=data.X, y=data.y)
            script = Path(__file__).resolve().with_name("plain_nested.py")
            theirs, their_error = timed(script, "data.npz", folder, folder=folder)
            ours, _ = timed("-m", "harness", *f"dataset={line} workspace=w".split(), folder=folder)
            _, rows = timed(
                "-m", "harness", "results", "--format=json", "--workspace=w", folder=folder
            )
        errors = f"{float(their_error):.4f} and {json.loads(rows)[0]['error']:.4f}"
        times = [f"{theirs:.1f} s", f"{ours:.1f} s", f"{theirs / ours:.1f}x"]
        print(markdown_row(f"`{line}`", *times, errors), flush=True)
    print()


def seconds_until_the_verdict() -> float:
    with tempfile.TemporaryDirectory() as folder:
        started, line = time.perf_counter(), "-m harness dataset=iris kernel=rbf workspace=. -m"
        with subprocess.Popen(
            [sys.executable, *line.split()],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as running:
            verdicts = [
                time.perf_counter() for each in running.stdout if each.startswith("On iris")
            ]
        return verdicts[0] - started


def answer() -> None:
    """The wait for iris's verdict, against importing what a plain script would."""
    imports = "import mlflow, sklearn.svm, seaborn, hydra"
    pairs = [(seconds_until_the_verdict(), timed("-c", imports, folder=".")[0]) for _ in range(5)]
    ours, theirs = map(median, zip(*pairs, strict=True))
    print(f"The verdict after {ours:.1f} s; `{imports}` takes {theirs:.1f} s\n")


def workers() -> None:
    """Compute time alone: the workers have started and loaded the solver."""
    seconds = []
    for count in (1, 2):
        todo, warm = ([cell(f"dataset={x} compute.workers={count}")] for x in ("spambase", "iris"))
        with closing(ProcessPool(count)) as pool:
            list(execute(warm, pool, Observer()))
            started = time.perf_counter()
            list(execute(todo, pool, Observer()))
            seconds.append(time.perf_counter() - started)
    one, two = seconds
    print(f"spambase: {one:.0f} s on one worker and {two:.0f} s on two, {one / two:.2f}x\n")


def rows() -> None:
    """Time and memory of the whole command as the data grows."""
    print(
        markdown_row("Rows of letter", "time", "peak memory"), markdown_row(*["---"] * 3), sep="\n"
    )
    for count in (1000, 3000, 10000):
        with tempfile.TemporaryDirectory() as folder:
            arguments = ["dataset=letter", f"dataset.max_rows={count}", f"workspace={folder}"]
            used = footprint.measure(
                arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
        if used.code:
            sys.exit(f"The command failed on {count} rows.")
        print(
            markdown_row(f"{count:,}", f"{used.seconds:.0f} s", f"{used.peak_gb:.2f} GB"),
            flush=True,
        )
    print()


def large() -> None:
    """Both Searches on one inner fold of a 3 x 3 grid."""
    data = given_data() or "dataset=letter"
    warm, one = cell("C=1"), cell(f"{data} {GRID_3X3}")
    bench_search.search(warm.tuner, warm.dataset, warm.splits.inner[0])
    with threadpool_limits(1):
        path, plain = (
            bench_search.search(
                replace(one.tuner, search=name), one.dataset, one.splits.inner[0][:1]
            )
            for name in ("path", "libsvm")
        )
    gap = max(abs(np.subtract(path.table.scores, plain.table.scores)).ravel())
    times = f"path {path.seconds:.1f} s, libsvm {plain.seconds:.1f} s"
    print(f"{one.dataset.name}: {times}, largest score gap {gap:.4f}\n")


USUAL = [
    *(bench_search.rbf, bench_search.others, bench_search.regression),
    *(bench_cells.weights, linear, bench_liquid.liquid, command),
]
ON_REQUEST = [
    *(bench_learnt.learnt, bench_novelty.novelty, bench_search.peers),
    *(answer, workers, rows, large),
]
PARTS = {part.__name__: part for part in (*USUAL, *ON_REQUEST)}

if __name__ == "__main__":
    names = [each for each in sys.argv[1:] if "=" not in each]
    if not set(names) <= set(PARTS):
        sys.exit(__doc__)
    for part in [PARTS[name] for name in names] or USUAL:
        part()
