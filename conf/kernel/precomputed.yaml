_target_: harness.kernels.precomputed.Precomputed
name: precomputed
path: null  # a square matrix as .npy or text, with a row for each data row of the dataset
grid:
  C: auto
