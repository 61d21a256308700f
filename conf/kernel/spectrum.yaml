_target_: harness.kernels.counting.Spectrum
name: spectrum
grid:
  C: auto
  k: auto
