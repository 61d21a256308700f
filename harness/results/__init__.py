"""The stored record, where the computing and the reading wings meet."""
