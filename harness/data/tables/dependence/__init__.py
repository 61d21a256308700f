"""Finds the rows that hang together, on which shuffled folds would flatter a model."""
