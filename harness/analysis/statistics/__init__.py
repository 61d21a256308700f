"""Scores, intervals and tests, from stored Predictions."""
