_target_: harness.learners.baseline.Baseline
name: ridge
estimator: sklearn.linear_model.Ridge
counterpart: logistic  # runs in its place on classes
grid:
  alpha: [1000, 100, 10, 1, 0.1, 0.01]
