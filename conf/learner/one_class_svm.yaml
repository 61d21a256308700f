# For task=novelty, where c_svm and nu_svm stand for it.
_target_: harness.learners.svm.one_class.OneClassSvm
name: one_class_svm
grid:
  nu: 0.1
