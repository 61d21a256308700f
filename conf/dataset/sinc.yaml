_target_: harness.data.simulated.Sinc
name: sinc
n_rows: 200
seed: 0
noise: 0.1
