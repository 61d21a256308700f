"""The text of --help. It imports nothing heavy."""

import textwrap

from harness.planning.catalog import Catalog

# Each is the module of that name in this package, with a `main(arguments)`.
COMMANDS = {
    "describe": "show what a dataset holds and how it was read",
    "explain": "fit one SVM on all rows and show its margins and support vectors",
    "check": "recompute a study and compare it with reference numbers",
    "fit": "tune and fit on all rows, and save the model",
    "predict": "predict the rows of a file with a saved model",
    "evaluate": "score a saved model on the labelled rows of a file",
    "results": "print the results as a table, CSV or JSON",
    "report": "write the report again",
    "study": "list, remove, rename or compare studies",
    "sync": "publish to MLflow what it lacks",
    "ui": "open the MLflow UI on the workspace",
}

_TEXT = """\
svm-harness: which SVM suits your data, how well will it generalise, does it beat a tree?

Usage
  python -m harness [key=value ...] [-m] [--dry-run]   run a Cell or a sweep, then report
  python -m harness COMMAND [--help]
  python -m harness --version

Commands
{commands}

Keys
{groups}
  multiclass  ovo, ovo_sum, ova, ova_prob
  metric      error, balanced_error, macro_f1, auc, mcc, f1, average_precision, cost,
              brier, log_loss; for regression rmse, mae, r2
  and C, nu, kernel.gamma, scale, class_weight, threshold, cv.outer, seed, study, workspace, ...
  --cfg job shows them all. A list is tuned on inner folds (C=[1,10]) and a scalar is fixed.
  With -m, commas sweep (C=1,10). --config-dir DIR adds your own YAML files.

Examples
  python -m harness dataset=iris kernel=rbf -m
  python -m harness dataset=sonar,glass learner=c_svm,nu_svm kernel=linear,rbf -m
  python -m harness dataset=wine kernel=rbf C=0.1,1,10 -m
  python -m harness dataset=file dataset.path=plants.csv dataset.target=species"""


def usage() -> str:
    groups = [
        textwrap.fill(
            ", ".join(Catalog().paths(group)),
            width=92,
            initial_indent=f"  {group:<12}",
            subsequent_indent=" " * 14,
            break_on_hyphens=False,
        )
        for group in ("dataset", "kernel", "learner", "experiment")
    ]
    commands = [f"  {name:<12}{summary}" for name, summary in COMMANDS.items()]
    return _TEXT.format(commands="\n".join(commands), groups="\n".join(groups))
