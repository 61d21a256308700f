_target_: harness.data.simulated.Blobs
name: blobs
n_rows: 200
seed: 0
