_target_: harness.learners.baseline.Baseline
name: logistic
estimator: sklearn.linear_model.LogisticRegression
capped: true
grid:
  C: [0.01, 0.1, 1, 10, 100]
  max_iter: 2000
