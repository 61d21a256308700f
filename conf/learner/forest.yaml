_target_: harness.learners.baseline.Baseline
name: forest
estimator: sklearn.ensemble.RandomForestClassifier
regressor: sklearn.ensemble.RandomForestRegressor
scaled: false
grid:
  max_features: [sqrt, 0.5]
  n_estimators: 100
