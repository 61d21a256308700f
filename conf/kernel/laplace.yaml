_target_: harness.kernels.vectors.Laplace
name: laplace
grid:
  C: auto
  gamma: auto
