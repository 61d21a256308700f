_target_: harness.data.simulated.Xor
name: xor
n_rows: 200
seed: 0
noise: 0.5
