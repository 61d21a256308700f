_target_: harness.learners.svm.nu_svm.NuSvm
name: nu_svm
grid:
  nu: auto
regression_grid:
  C: auto
  nu: auto
