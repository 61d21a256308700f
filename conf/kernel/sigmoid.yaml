_target_: harness.kernels.vectors.Sigmoid
name: sigmoid
grid:
  # 2⁻¹ to 2⁹
  C: [0.5, 2, 8, 32, 128, 512]
  # 2⁻⁹ to 2⁻³
  gamma: [0.001953125, 0.0078125, 0.03125, 0.125]
  coef0: [0, -1]
