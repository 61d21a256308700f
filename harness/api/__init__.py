"""The Python API. Only what `harness` itself exports is public."""
