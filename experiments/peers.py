"""Runs R's e1071, kernlab, rpart and pROC on the harness's own folds, and prints both side by side.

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

from harness.analysis.findings.summary import means_of
from harness.analysis.statistics.intervals import score_interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.results.record import ReadingOptions
from harness.scoring.metrics import METRICS

DATASETS = ("iris", "wine", "sonar", "ionosphere", "glass", "wdbc", "breast-w", "vehicle")
# peers.R fits the same models under the same names.
MODELS = {
    "linear": "kernel=linear C=1",
    "rbf": "kernel=rbf C=4 kernel.gamma=0.03",
    "poly": "kernel=poly C=1 kernel.degree=3 kernel.gamma=0.05 kernel.coef0=1",
    "sigmoid": "kernel=sigmoid C=8 kernel.gamma=0.005 kernel.coef0=-0.5",
    "laplace": "kernel=laplace C=10 kernel.gamma=0.1",
    "weighted": "kernel=rbf C=4 kernel.gamma=0.03 class_weight={FIRST:5}",
    "tree": "learner=tree cp=0.01 min_leaf=7",
}
NUMERIC = ("concrete", "auto-mpg", "diabetes", "friedman")
REGRESSORS = {
    "linear": "kernel=linear C=1 epsilon=0.1",
    "rbf": "C=8 kernel.gamma=0.1 epsilon=0.1",
    "nu": "learner=nu_svm C=8 kernel.gamma=0.1 nu=0.5",
    "tree": MODELS["tree"],
}
SVR_RMSE, TREE_MEAN_RMSE = 0.01, 0.03  # relative
SVM_ERROR, SVM_SIZE, TREE_MEAN_ERROR = 0.005, 0.02, 0.01
INSTALL = """This needs R with the packages e1071, kernlab, rpart and pROC. On Debian or Ubuntu:
    sudo apt-get install r-cran-e1071 r-cran-kernlab r-cran-rpart r-cran-proc
or in R: install.packages(c("e1071", "kernlab", "rpart", "pROC"))"""


def has_r(*packages: str) -> bool:
    probe = ["Rscript", "-e", ";".join(f"library({package})" for package in packages)]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def write_folds(name: str, folder: Path) -> None:
    """Imputed and standardised on each training fold, as the harness's own models see them."""
    one = cell(f"dataset={name}")
    for split in one.splits.outer:
        preprocessor, _, _ = one.tuner.prepare(one.dataset, split, {})
        table = pd.DataFrame(preprocessor.transform(one.dataset.X)).add_prefix("x")
        table.insert(0, "y" if one.dataset.is_regression else "class", one.dataset.y)
        table["test"] = np.isin(np.arange(len(table)), split.test).astype(int)
        table.to_csv(folder / f"{name}_{split.fold}.csv", index=False)


def run_r() -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        for name in (*DATASETS, *NUMERIC):
            write_folds(name, Path(folder))
        script = ["Rscript", str(Path(__file__).with_suffix(".R")), folder]
        printed = subprocess.run(script, stdout=subprocess.PIPE, text=True, check=True).stdout
    folds = pd.read_csv(io.StringIO(printed), names=["dataset", "model", "error", "size"])
    return folds.groupby(["dataset", "model"]).mean()


def run_harness() -> pd.DataFrame:
    rows = {}
    for name in DATASETS:
        for model, line in MODELS.items():
            first = cell(f"dataset={name}").dataset.classes[0]
            keys = f"dataset={name} {line.replace('FIRST', first)} cv.inner=2 search=libsvm"
            result = compute(cell(keys))
            numbers = means_of(result, Scorecard.of(result))
            rows[name, model] = (numbers["error"], numbers.get("n_support") or numbers["n_leaves"])
    index = pd.MultiIndex.from_tuples(rows, names=["dataset", "model"])
    return pd.DataFrame(rows.values(), index, ["error", "size"])


def rmse_gaps(theirs: pd.Series) -> pd.Series:
    """Prints the table for regression, and returns each RMSE's relative gap."""
    print(markdown_row("RMSE: ours / R", *REGRESSORS), markdown_row(*["---"] * 5), sep="\n")
    gaps = {}
    for name in NUMERIC:
        texts = []
        for model, line in REGRESSORS.items():
            result = compute(cell(f"dataset={name} {line} cv.inner=2"))
            ours, other = Scorecard.of(result).mean(METRICS["rmse"]), theirs[name, model]
            gaps[name, model] = abs(ours / other - 1)
            texts.append(f"{ours:.3f} / {other:.3f}")
        print(markdown_row(name, *texts))
    print()
    return pd.Series(gaps)


def delong_gap(name: str) -> float:
    """Between the ends of the AUC's interval on one split, ours and pROC's."""
    result = compute(cell(f"dataset={name} kernel=linear C=1 cv.test_share=0.4"))
    ours, (fold,) = (
        score_interval(Scorecard.of(result), METRICS["auc"], ReadingOptions()),
        result.folds,
    )
    rows = pd.DataFrame({"y": fold.truth, "score": fold.decision_values[:, 1]}).to_csv()
    code = "d <- read.csv('stdin'); cat(format(pROC::ci.auc(d$y, d$score)[c(1, 3)], digits = 12))"
    script = ["Rscript", "-e", code]
    printed = subprocess.run(script, input=rows, capture_output=True, text=True, check=True).stdout
    return float(abs(np.array(printed.split(), dtype=float) - [ours.low, ours.high]).max())


def main() -> int:
    if not has_r("e1071", "kernlab", "rpart", "pROC"):
        print(INSTALL, file=sys.stderr)
        return 2
    both = run_harness().join((theirs := run_r()).add_suffix("_r"))
    for column, digits in (("error", 3), ("size", 1)):
        print(
            markdown_row(f"{column}: ours / R", *MODELS),
            markdown_row(*["---"] * (len(MODELS) + 1)),
            sep="\n",
        )
        for name in DATASETS:
            pairs = both.loc[name, [column, f"{column}_r"]].to_numpy()
            print(markdown_row(name, *(f"{a:.{digits}f} / {b:.{digits}f}" for a, b in pairs)))
        print()
    gaps = (both["error"] - both["error_r"]).abs()
    relative = rmse_gaps(theirs["error"])
    checks = [
        ("Largest SVM error gap", gaps.drop("tree", level="model").max(), SVM_ERROR),
        (
            "Largest relative gap in support vectors",
            (both["size"] / both["size_r"] - 1).abs().drop("tree", level="model").max(),
            SVM_SIZE,
        ),
        ("Mean absolute tree error gap", gaps.xs("tree", level="model").mean(), TREE_MEAN_ERROR),
        ("Largest relative SVR gap", relative.drop("tree", level=1).max(), SVR_RMSE),
        ("Mean relative regression tree gap", relative.xs("tree", level=1).mean(), TREE_MEAN_RMSE),
        ("Largest gap to DeLong's interval", max(map(delong_gap, ["sonar", "wdbc"])), 1e-9),
    ]
    for what, found, limit in checks:
        print(f"{what}: {found:.2g} (limit {limit})")
    return int(not all(found <= limit for _, found, limit in checks))


if __name__ == "__main__":
    sys.exit(main())
