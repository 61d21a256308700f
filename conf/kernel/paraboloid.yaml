_target_: harness.kernels.vectors.Paraboloid
name: paraboloid
grid:
  # 2⁻⁵ to 2⁹
  C: [0.03125, 0.125, 0.5, 2, 8, 32, 128, 512]
