# Ridge regression with the chosen kernel. For classes it regresses on their indicators.
_target_: harness.learners.kernel_ridge.KernelRidge
name: kernel_ridge
grid:
  alpha: auto
