# A small real sweep: what `make run` runs.
sweeps:
  - dataset=iris,wine,sonar kernel=linear,rbf
