_target_: harness.data.simulated.Gaussians
name: noise
n_rows: 200
seed: 0
distance: 0.0  # the labels say nothing about the features
n_features: 2
