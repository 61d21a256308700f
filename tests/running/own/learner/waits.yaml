_target_: harness.learners.baseline.Baseline
name: waits
estimator: faulty.Waits
