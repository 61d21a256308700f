_target_: harness.kernels.counting.WeisfeilerLehman
name: wl
grid:
  C: auto
  depth: auto
