_target_: harness.kernels.vectors.LaplaceL1
name: laplace_l1
grid:
  C: auto
  gamma: auto
