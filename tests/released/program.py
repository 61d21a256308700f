"""What a user of the first release could have written. It prints its results as JSON.

`results-1.json` is what it printed at commit ebbc163. Neither file is ever changed.
"""

import json
import subprocess
import sys
from pathlib import Path

from sklearn.datasets import load_breast_cancer, load_wine

from harness import TunedSVC, benchmark

CELL = ("cell_id", "learner", "status", "error", "balanced_error", "macro_f1", "n_support")
FOLD = ("cell_id", "fold", "error", "params", "inner_score")


def command(line):
    arguments = [sys.executable, "-m", "harness", *line.split()]
    return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout


def picked(rows, keys):
    return sorted(([row[key] for key in keys] for row in rows), key=lambda row: str(row[:2]))


found = {}
wine = load_wine(as_frame=True).frame
wine.to_csv("wine.csv", index=False)
data = "dataset=file dataset.path=wine.csv dataset.target=target"

command(f"{data} kernel=linear,rbf multiclass=ovo,ova baselines=[tree,knn] cv.outer=3 -m")
found["cells"] = picked(json.loads(command("results --format json")), CELL)
found["folds"] = picked(json.loads(command("results --level fold --format json")), FOLD)
command(f"fit {data} kernel=linear cv.outer=3 --model model")
Path("new.csv").write_text(wine[::20].to_csv(index=False), "utf-8")
lines = command("predict model new.csv --scores").splitlines()
found["predictions"] = [lines[0], *([float(x) for x in line.split(",")] for line in lines[1:])]
explained = json.loads(command("explain dataset=gaussians kernel=linear C=0.1 --format json"))
found["explained"] = [explained["margin"], explained["n_support"]]

X, y = load_breast_cancer(return_X_y=True)
table = benchmark(X, y, kernel="poly", C=[0.1, 1], metric="auc", cv__outer=3).table()
found["benchmark"] = picked(table.to_dict("records"), ("cell_id", "learner", "error", "auc"))
model = TunedSVC("rbf", C=[1, 10], gamma=[0.01, 0.1], balanced=True).fit(X, y)
found["TunedSVC"] = [model.best_params_, model.best_score_, model.decision_function(X[:5]).tolist()]
print(json.dumps(found))
