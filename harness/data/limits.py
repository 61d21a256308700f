"""The largest data that is read. Past a limit the answer is a refusal, not an exhausted machine."""

from harness.errors import InputError

LIMITS = {
    "bytes": 2_000_000_000,  # after decompression
    "rows": 10_000_000,
    "columns": 2_000_000,  # after encoding, which gives each category a column
    "cells": 500_000_000,  # rows times encoded columns, unless the data is sparse
    "classes": 1_000,
    "folds": 1_000,  # from dataset.fold
}
# Of a feature's values. Their squares must still add up to a finite number.
LARGEST_VALUE = 1e150


def check_limit(unit: str, count: int, subject: str, fix: str) -> None:
    if count > LIMITS[unit]:
        raise InputError(f"{subject} is past the limit of {LIMITS[unit]:,} {unit}. {fix}")
