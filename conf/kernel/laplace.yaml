_target_: harness.kernels.vectors.Laplace
name: laplace
grid:
  # 2⁻⁵ to 2¹⁵
  C: [0.03125, 0.125, 0.5, 2, 8, 32, 128, 512, 2048, 8192, 32768]
  # 2⁻⁹ to 2¹
  gamma: [0.001953125, 0.0078125, 0.03125, 0.125, 0.5, 2]
