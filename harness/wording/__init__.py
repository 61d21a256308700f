"""Findings as sentences: the verdict, and what to beware of."""
