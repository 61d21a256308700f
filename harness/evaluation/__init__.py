"""Splits, Searches and the nested loop."""
