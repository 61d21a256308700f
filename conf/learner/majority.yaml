_target_: harness.learners.baseline.Baseline
name: majority
estimator: sklearn.dummy.DummyClassifier
regressor: sklearn.dummy.DummyRegressor
scaled: false
grid: {}
