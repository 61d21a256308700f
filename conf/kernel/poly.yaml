_target_: harness.kernels.vectors.Poly
name: poly
grid:
  # 2⁻⁵ to 2⁹
  C: [0.03125, 0.125, 0.5, 2, 8, 32, 128, 512]
  degree: [2, 3, 4]
  gamma: 1/p  # p is the number of columns after encoding
  coef0: [0, 1]
