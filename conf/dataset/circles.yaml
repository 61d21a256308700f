_target_: harness.data.simulated.Circles
name: circles
n_rows: 200
seed: 0
noise: 0.08
