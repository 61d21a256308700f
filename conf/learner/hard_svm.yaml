_target_: harness.learners.svm.hard_margin.HardSvm
name: hard_svm
grid: {}  # only the kernel has parameters
