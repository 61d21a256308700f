"""Saved models: training one on all rows, its stored form, and predicting with it."""
