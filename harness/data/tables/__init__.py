"""What a table means: its label, features, groups and folds, wherever it came from."""
