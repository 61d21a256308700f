_target_: harness.learners.svm.c_svm.CSvm
name: c_svm
grid: {}  # the kernel supplies the grid of C
regression_grid:
  C: auto
  epsilon: auto
