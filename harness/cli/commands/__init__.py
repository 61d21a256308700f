"""One module for each command. `run` is the one without a name."""
