# The same linear SVM by both solvers. The primal wins on tall data, and the dual on wide.
C: 1
cv:
  outer: 3
  inner: 2
search: libsvm  # plain fits on both sides, so that the seconds compare
sweeps:
  - dataset=gaussians dataset.name=tall dataset.n_rows=12000 dataset.n_features=10
    kernel=linear solver=dual,primal
  - dataset=gaussians dataset.name=wide dataset.n_rows=300 dataset.n_features=1000
    kernel=linear solver=dual,primal
