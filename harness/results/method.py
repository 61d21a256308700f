"""The version of the way in which Results are computed."""

# It rises, once for a release, when the same keys would give other numbers. Results of different
# methods are never resumed from one another, overwritten or pooled.
METHOD = 3
