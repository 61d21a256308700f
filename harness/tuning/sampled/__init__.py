"""The Tuner for large data: it searches on a sample, and can fit region by region."""
