_target_: harness.kernels.vectors.Poly
name: poly
grid:
  C: auto
  degree: auto
  gamma: 1/p  # p is the number of columns after encoding
  coef0: [0, 1]
