_target_: harness.kernels.vectors.Sigmoid
name: sigmoid
grid:
  C: auto
  gamma: auto
  coef0: [0, -1]
