"""Arguments, Hydra and the console."""
