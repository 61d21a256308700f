"""Resuming, executing and publishing a Study, and single fits on all rows."""
