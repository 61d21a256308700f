"""Planning, resuming, executing and publishing a Study."""
