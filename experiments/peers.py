"""Runs R's e1071, kernlab and rpart on the harness's own folds, and prints both side by side.

Exits 1 if they disagree by more than the limits below, and 2 without R.
"""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from studies import cell, compute, markdown_row

from harness.analysis.summary import summarise

DATASETS = ("iris", "wine", "sonar", "ionosphere", "glass", "wdbc", "breast-w", "vehicle")
# peers.R fits the same models under the same names.
MODELS = {
    "linear": "kernel=linear C=1",
    "rbf": "kernel=rbf C=4 kernel.gamma=0.03",
    "poly": "kernel=poly C=1 kernel.degree=3 kernel.gamma=0.05 kernel.coef0=1",
    "sigmoid": "kernel=sigmoid C=8 kernel.gamma=0.005 kernel.coef0=-0.5",
    "laplace": "kernel=laplace C=10 kernel.gamma=0.1",
    "tree": "learner=tree cp=0.01 min_leaf=7",
}
SVM_ERROR, SVM_SIZE, TREE_MEAN_ERROR = 0.005, 0.02, 0.01
INSTALL = """This needs R with the packages e1071, kernlab and rpart. On Debian or Ubuntu:
    sudo apt-get install r-cran-e1071 r-cran-kernlab r-cran-rpart
or in R: install.packages(c("e1071", "kernlab", "rpart"))"""


def has_r(*packages: str) -> bool:
    probe = ["Rscript", "-e", ";".join(f"library({package})" for package in packages)]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def write_folds(name: str, folder: Path) -> None:
    """Imputed and standardised on each training fold, as the harness's own models see them."""
    one = cell(f"dataset={name}")
    for split in one.splits.outer:
        preprocessor, _, _ = one.tuning.prepare(one.dataset, split, {})
        table = pd.DataFrame(preprocessor.transform(one.dataset.X)).add_prefix("x")
        table.insert(0, "class", one.dataset.y)
        table["test"] = np.isin(np.arange(len(table)), split.test).astype(int)
        table.to_csv(folder / f"{name}_{split.fold}.csv", index=False)


def run_r() -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        for name in DATASETS:
            write_folds(name, Path(folder))
        script = ["Rscript", str(Path(__file__).with_suffix(".R")), folder]
        printed = subprocess.run(script, stdout=subprocess.PIPE, text=True, check=True).stdout
    folds = pd.read_csv(io.StringIO(printed), names=["dataset", "model", "error", "size"])
    return folds.groupby(["dataset", "model"]).mean()


def run_harness() -> pd.DataFrame:
    rows = {}
    for name in DATASETS:
        for model, line in MODELS.items():
            numbers = summarise(compute(cell(f"dataset={name} {line} cv.inner=2 search=libsvm")))
            rows[name, model] = (numbers["error"], numbers.get("n_support") or numbers["n_leaves"])
    index = pd.MultiIndex.from_tuples(rows, names=["dataset", "model"])
    return pd.DataFrame(rows.values(), index, ["error", "size"])


def main() -> int:
    if not has_r("e1071", "kernlab", "rpart"):
        print(INSTALL, file=sys.stderr)
        return 2
    both = run_harness().join(run_r().add_suffix("_r"))
    for column, digits in (("error", 3), ("size", 1)):
        print(markdown_row(f"{column}: ours / R", *MODELS), markdown_row(*["---"] * 7), sep="\n")
        for name in DATASETS:
            pairs = both.loc[name, [column, f"{column}_r"]].to_numpy()
            print(markdown_row(name, *(f"{a:.{digits}f} / {b:.{digits}f}" for a, b in pairs)))
        print()
    gaps = (both["error"] - both["error_r"]).abs()
    checks = [
        ("Largest SVM error gap", gaps.drop("tree", level="model").max(), SVM_ERROR),
        (
            "Largest relative gap in support vectors",
            (both["size"] / both["size_r"] - 1).abs().drop("tree", level="model").max(),
            SVM_SIZE,
        ),
        ("Mean absolute tree error gap", gaps.xs("tree", level="model").mean(), TREE_MEAN_ERROR),
    ]
    for what, found, limit in checks:
        print(f"{what}: {found:.4f} (limit {limit})")
    return int(not all(found <= limit for _, found, limit in checks))


if __name__ == "__main__":
    sys.exit(main())
