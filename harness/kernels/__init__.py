"""Gram functions and their parameter grids."""
