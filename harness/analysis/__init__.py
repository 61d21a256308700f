"""Intervals, tests and verdicts, computed from Results alone."""
