_target_: harness.learners.soft_margin.NuSvm
name: nu_svm
grid:
  nu: auto
regression_grid:
  C: auto
  nu: auto
