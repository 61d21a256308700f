_target_: harness.learners.baseline.Baseline
name: logistic
estimator: sklearn.linear_model.LogisticRegression
counterpart: ridge  # runs in its place on a numeric target
capped: true
grid:
  C: [0.01, 0.1, 1, 10, 100]
  max_iter: 2000
