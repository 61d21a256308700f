_target_: harness.learners.baseline.Baseline
name: boosting
estimator: sklearn.ensemble.HistGradientBoostingClassifier
regressor: sklearn.ensemble.HistGradientBoostingRegressor
scaled: false
grid:
  max_leaf_nodes: [4, 16]
  min_samples_leaf: 10
