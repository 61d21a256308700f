"""Writes NAME.tar.gz: what a user stored with the installed release, and what it printed of that.

Run it once for each release, with that release installed: `python store.py NAME METHOD`.
An archive is never written again.
"""

import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

TABLE = "dataset=file dataset.path=table.csv"
SMALL = "C=[0.1,4] kernel.gamma=[0.1,1] cp=0.01 min_leaf=3 cv.outer=2 cv.inner=2"
KINDS = f"{TABLE} dataset.target=kind dataset.drop=[price,flag,note] {SMALL}"
FLAGS = f"{TABLE} dataset.target=flag dataset.drop=[price,kind,note] {SMALL}"
PRICES = f"{TABLE} dataset.target=price dataset.drop=[kind,flag,note] {SMALL}"
NOTES = f"{TABLE} dataset.target=kind dataset.drop=[price,flag] dataset.text=note {SMALL}"
GATED = f"dataset=wine kernel=linear,rbf seed=0,1 {SMALL}"

# By the first method that can run them.
SWEEPS = {
    1: [
        f"{KINDS} kernel=linear,rbf multiclass=ovo,ova -m",
        f"dataset=iris kernel=linear multiclass=ovo,ova metric=auc {SMALL} -m",
        f"{FLAGS} learner=nu_svm nu=0.99 baselines=[knn] learner.grid.nu=0.99 dataset.name=flags",
        f"dataset=moons dataset.max_rows=20 learner=knn learner.grid.n_neighbors=50 {SMALL}",
    ],
    2: [
        f"{PRICES} dataset.name=prices epsilon=0.1 importance=true learning_curve=true",
        f"{FLAGS} dataset.name=flags min_sensitivity=0.9 probabilities=true permutations=2",
        f"dataset=wine tune_rows=40 region_rows=40 {SMALL}",
    ],
}
MODELS = {
    1: {"classes": (f"{KINDS} --probabilities", "--scores --probabilities")},
    2: {
        "numbers": (f"{PRICES} epsilon=0.1", "--interval 0.8"),
        "text": (f"{NOTES} kernel=linear ngrams=[1,2]", "--scores"),
        "regions": (f"{KINDS} region_rows=30 --probabilities", "--scores --probabilities"),
        "threshold": (f"{FLAGS} min_sensitivity=0.9 reduce=anova reduce.k=3", "--scores"),
    },
}


def table(n_rows=90):
    rng = np.random.default_rng(0)
    kind = np.arange(n_rows) % 3
    x, z = rng.normal(kind, 0.7).round(2), rng.normal(size=n_rows).round(2)
    words = np.array(["oak and ash", "elm or yew", "fir by pine"])
    return pd.DataFrame(
        {
            "x": np.where(rng.random(n_rows) < 0.05, np.nan, x),
            "z": z,
            "colour": rng.choice(["red", "green", "blue"], n_rows),
            "note": [f"{words[(k + (rng.random() < 0.2)) % 3]} {rng.integers(9)}x" for k in kind],
            "price": (3 * x + z + rng.normal(size=n_rows)).round(2),
            "flag": np.where(x + z > 1.8, "yes", "no"),
            "kind": np.array(["a", "b", "c"])[kind],
        }
    )


def harness(line, folder):
    command = [sys.executable, "-m", "harness", *shlex.split(line)]
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert finished.returncode < 2, finished.stderr  # one Cell is meant to fail
    return finished.stdout


def store(method, folder):
    table().to_csv(folder / "table.csv", index=False)
    for since in range(1, method + 1):
        for line in SWEEPS.get(since, []):
            harness(line, folder)
        for name, (keys, flags) in MODELS.get(since, {}).items():
            harness(f"fit {keys} workspace=fitting --model models/{name}", folder)
            shutil.rmtree(folder / "models" / name / "code")  # a copy of the release
            harness(f"predict models/{name} table.csv {flags} --out models/{name}.csv", folder)
    for level in ("cell", "fold", "prediction", *(("feature", "size") if method > 1 else ())):
        rows = harness(f"results --level {level} --format json", folder)
        (folder / f"{level}.json").write_text(rows, "utf-8")
    harness(f"check {GATED} --reference reference.json --update", folder)
    shutil.rmtree(folder / "fitting")
    for rebuilt in ("reports", "logs", "artifacts/default/report"):
        shutil.rmtree(folder / "outputs" / rebuilt, ignore_errors=True)


if __name__ == "__main__":
    name, method = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        store(int(method), Path(scratch))
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.gz"), "x:gz") as archive:
            archive.add(scratch, ".")
