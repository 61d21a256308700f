_target_: harness.learners.svm.CSvm
name: c_svm
grid: {}  # the kernel supplies the grid of C
