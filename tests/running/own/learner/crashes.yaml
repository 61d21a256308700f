_target_: harness.learners.baseline.Baseline
name: crashes
estimator: faulty.Crashes
