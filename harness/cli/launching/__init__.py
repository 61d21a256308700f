"""Cells as the jobs of a Hydra launcher, such as joblib or submitit."""
