"""The main jobs, in the current folder. `make lowest` runs them on the oldest libraries allowed."""

import io
import os
from contextlib import redirect_stdout
from pathlib import Path

from harness.cli.main import dispatch

SAMPLES = Path(__file__).resolve().parent / "data/awkward"


def expect(text, line, *more):
    with redirect_stdout(io.StringIO()) as printed:
        code = dispatch([*line.split(), *map(str, more)])
    assert (code, text in printed.getvalue()) == (0, True), f"{line}\n{printed.getvalue()}"


if __name__ == "__main__":
    os.environ.update(HARNESS_WORKSPACE="outputs", HARNESS_CACHE=str(Path("cache").resolve()))
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    expect("has an error of 0.040", "dataset=iris kernel=rbf -m")
    expect("", "sync")
    expect("report.html", "report")
    fit = "fit --model model --probabilities --register trees baselines=[logistic] dataset=file"
    expect("models:/trees/1", fit, f"dataset.path={SAMPLES}/plain.csv.zip")
    for name in ("plain.dta", "plain.RData", "footnote.csv"):
        expect("\noak", "predict --probabilities models:/trees/1", SAMPLES / name)
    for name in ("plain.mat", "merged-feature.xlsx", "word-named-target.arff"):
        expect("40 rows", "describe dataset=file", f"dataset.path={SAMPLES / name}")
