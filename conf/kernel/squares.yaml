_target_: harness.kernels.vectors.Squares
name: squares
grid:
  C: auto
