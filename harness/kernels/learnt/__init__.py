"""`kernel=learnt`: the kernel, the Step that gives it three views of a row, and their learning."""
