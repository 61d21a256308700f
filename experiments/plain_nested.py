"""The script that people would write instead: nested GridSearchCV on all cores, logged to MLflow.

Usage: plain_nested.py DATA.npz FOLDER
"""

import os
import sys

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")

import mlflow
import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

data = np.load(sys.argv[1])
folds = StratifiedKFold(5, shuffle=True, random_state=0)
grid = {"svc__C": 2.0 ** np.arange(-5, 16, 2), "svc__gamma": 2.0 ** np.arange(-15, 4, 2)}
search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=folds, n_jobs=-1)
error = 1 - cross_val_score(search, data["X"], data["y"], cv=folds).mean()

mlflow.set_tracking_uri(f"sqlite:///{sys.argv[2]}/mlflow.db")
with mlflow.start_run():
    mlflow.log_metric("error", error)
print(error)
