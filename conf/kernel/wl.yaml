_target_: harness.kernels.counting.WeisfeilerLehman
name: wl
grid:
  # 2⁻⁵ to 2⁹
  C: [0.03125, 0.125, 0.5, 2, 8, 32, 128, 512]
  depth: [1, 2, 3, 4]
