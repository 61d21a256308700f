_target_: harness.kernels.vectors.Rbf
name: rbf
grid:
  C: auto
  gamma: auto
