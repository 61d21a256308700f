_target_: harness.kernels.vectors.Quadratic
name: quadratic
grid:
  # 2⁻⁵ to 2⁹
  C: [0.03125, 0.125, 0.5, 2, 8, 32, 128, 512]
  coef0: [0, 1]
