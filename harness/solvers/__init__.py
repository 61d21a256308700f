"""Optimisers that know nothing of datasets or folds."""
