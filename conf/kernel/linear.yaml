_target_: harness.kernels.vectors.Linear
name: linear
grid:
  C: auto
