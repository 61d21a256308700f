"""The text of --help. It imports nothing heavy."""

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
  python -m harness [key=value ...] [-m] [--dry-run]   run the study, then write its report
  python -m harness COMMAND [--help]
  python -m harness --version

Examples
  python -m harness dataset=iris kernel=rbf -m
  python -m harness dataset=sonar,glass learner=c_svm,nu_svm kernel=linear,rbf -m
  python -m harness dataset=file dataset.path=plants.csv dataset.target=species kernel=auto
  python -m harness dataset=file dataset.path=pump.csv task=novelty

Keys that most people need
{keys}

  With -m, commas sweep (kernel=linear,rbf). --cfg job prints every other key, and the
  manual's page "Commands and keys" explains them. --config-dir DIR adds your own YAML files.

Commands
{commands}"""

KEYS = {
    "dataset": "file for your own data, a bundled set such as iris, sonar or spambase, or openml",
    "dataset.path": "your table: CSV, Excel, Parquet, ARFF and others",
    "dataset.target": "its column to predict, of classes or of numbers",
    "kernel": "rbf (the default), learnt, linear, poly, ...; auto chooses between the first two",
    "learner": "c_svm (the default) or nu_svm",
    "C": "a list is tuned (C=[1,10]) and a number is fixed; by default a wide grid",
    "metric": "error (the default), balanced_error, auc, f1, ...; for numbers rmse, mae, r2",
    "baselines": "[tree] by default; also logistic, pls, knn, forest, boosting, majority",
    "large": "true tunes on a sample and fits local SVMs, for more than 10,000 rows",
    "study": "a name. Commands with the same name share one report",
}


def usage() -> str:
    def table(rows: dict[str, str]) -> str:
        return "\n".join(f"  {name:<16}{text}" for name, text in rows.items())

    return _TEXT.format(keys=table(KEYS), commands=table(COMMANDS))
