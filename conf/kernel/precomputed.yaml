_target_: harness.kernels.precomputed.Precomputed
name: precomputed
path: null  # a square matrix as .npy or text, with a row for each data row of the dataset
grid:
  # 2⁻⁵ to 2⁹
  C: [0.03125, 0.125, 0.5, 2, 8, 32, 128, 512]
