# For task=novelty, where tree and forest stand for it.
_target_: harness.learners.baseline.Baseline
name: isolation_forest
estimator: sklearn.ensemble.IsolationForest
scaled: false
grid:
  n_estimators: 100
