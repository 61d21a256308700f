_target_: harness.learners.soft_margin.NuSvm
name: nu_svm
grid:
  nu: [0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01]
regression_grid:
  C: [0.03125, 0.125, 0.5, 2, 8, 32, 128, 512]
  nu: [0.2, 0.5, 0.8]
