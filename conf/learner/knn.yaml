_target_: harness.learners.baseline.Baseline
name: knn
estimator: sklearn.neighbors.KNeighborsClassifier
regressor: sklearn.neighbors.KNeighborsRegressor
grid:
  n_neighbors: [25, 15, 9, 5, 3, 1]
