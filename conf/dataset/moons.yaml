_target_: harness.data.simulated.Moons
name: moons
n_rows: 200
seed: 0
noise: 0.25
