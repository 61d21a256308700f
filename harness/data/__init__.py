"""Datasets and the sources that load them."""
