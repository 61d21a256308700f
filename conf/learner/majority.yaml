_target_: harness.learners.baseline.Baseline
name: majority
estimator: sklearn.dummy.DummyClassifier
scaled: false
grid: {}
