"""Resuming, executing and publishing a Study."""
