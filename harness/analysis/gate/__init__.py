"""Compares freshly computed Results with reference numbers."""
