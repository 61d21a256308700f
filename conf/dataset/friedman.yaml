_target_: harness.data.simulated.Friedman
name: friedman
n_rows: 400
seed: 0
noise: 1.0
n_features: 10
