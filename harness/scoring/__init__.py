"""Tasks, Predictions and the Metrics that score them."""
