_target_: harness.kernels.vectors.Quadratic
name: quadratic
grid:
  C: auto
  coef0: [0, 1]
