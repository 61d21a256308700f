"""Datasets from OpenML and UCI, downloaded once into the user's cache."""
