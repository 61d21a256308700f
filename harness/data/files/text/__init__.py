"""Finds the table in the rows of a text file or a sheet."""
