_target_: harness.kernels.vectors.Paraboloid
name: paraboloid
grid:
  C: auto
