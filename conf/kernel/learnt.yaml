_target_: harness.kernels.learnt.kernel.Learnt
name: learnt
grid:
  C: auto
  gamma: auto
