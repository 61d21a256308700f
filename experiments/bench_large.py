"""Times the whole command with large=true beside its peers, and prints a Markdown table.

    python experiments/bench_large.py [fashion] [million] [flights] [exact FILE_KEYS ...]

Without arguments it runs the first three, which takes 20 to 45 minutes. `exact` compares
large=true with the exact run, on letter or on the data that the keys name.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import footprint
import large_data
import pandas as pd
from markdown_rows import show
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from harness.data.dataset import encode_labels
from harness.data.resampling import Resampling

PEER_ROWS = 40_000


def command(title: str, keys: list[str]) -> list[dict]:
    """Returns the Cells' rows."""
    with tempfile.TemporaryDirectory() as folder:
        used = footprint.measure([*keys, f"workspace={folder}"], stdout=sys.stderr)
        if used.code:
            sys.exit(f"The command failed on {title}.")
        results = [sys.executable, "-m", "harness", "results", "--format", "json"]
        rows = json.loads(subprocess.check_output([*results, "--workspace", folder]))
    errors = ", ".join(f"{row['learner']} {row['error']:.4f}" for row in rows)
    show(title, errors, f"{used.seconds:.0f} s", f"{used.peak_gb:.1f} GB")
    return rows


def file_keys(table: pd.DataFrame, path: Path) -> list[str]:
    table.to_parquet(path)
    return ["dataset=file", f"dataset.path={path}", "dataset.target=label", "large=true"]


def peer(title: str, estimator, train: pd.DataFrame, test: pd.DataFrame) -> None:
    started = time.perf_counter()
    estimator.fit(train.drop(columns="label"), train["label"])
    fitted = time.perf_counter()
    error = (estimator.predict(test.drop(columns="label")) != test["label"]).mean()
    times = f"{fitted - started:.0f} s to fit, {time.perf_counter() - fitted:.0f} s to predict"
    show(title, f"{error:.4f}", times, "")


def fashion(folder: Path) -> None:
    train, test = large_data.fashion("train"), large_data.fashion("t10k")
    test.to_parquet(folder / "test.parquet")
    keys = file_keys(train, folder / "fashion.parquet")
    command("Fashion-MNIST", [*keys, f"dataset.test_path={folder / 'test.parquet'}"])
    peer("Fashion-MNIST, one `SVC(C=10)`", SVC(C=10), train, test)


def million(folder: Path) -> None:
    table = large_data.simulated(1_000_000)
    for n_rows in (100_000, 1_000_000):
        command(f"{n_rows:,} simulated rows", file_keys(table[:n_rows], folder / "rows.parquet"))
    # The command's own split. The SVC gets the C and gamma that are best on 4,000 rows.
    (split,) = Resampling(encode_labels(table["label"])[0], None, seed=0).held_out(0.2)
    train, test = table.iloc[split.train], table.iloc[split.test]
    peer("default boosting", HistGradientBoostingClassifier(random_state=0), train, test)
    svc = make_pipeline(StandardScaler(), SVC(C=2, gamma=0.125))
    peer(f"`SVC` on {PEER_ROWS:,} rows", svc, train[:PEER_ROWS], test[:20_000])


def flights(folder: Path) -> None:
    keys = file_keys(large_data.flights(), folder / "flights.parquet")
    command("nycflights13", [*keys, "dataset.time=day", "baselines=[tree,boosting]"])


def exact(_: Path) -> None:
    keys = [each for each in sys.argv[1:] if "=" in each] or ["dataset=letter"]
    command("large=true", [*keys, "large=true"])
    command("exact", keys)


PARTS = {"fashion": fashion, "million": million, "flights": flights, "exact": exact}

if __name__ == "__main__":
    show("Run", "error", "time", "peak memory")
    show(*["---"] * 4)
    for part in [each for each in sys.argv[1:] if "=" not in each] or list(PARTS)[:3]:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
