_target_: harness.learners.soft_margin.CSvm
name: c_svm
grid: {}  # the kernel supplies the grid of C
regression_grid:
  C: [0.03125, 0.125, 0.5, 2, 8, 32, 128, 512]
  epsilon: [0.4, 0.1, 0.025]
