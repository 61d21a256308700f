_target_: harness.data.simulated.Gaussians
name: gaussians
n_rows: 400
seed: 0
distance: 2.0
n_features: 2
