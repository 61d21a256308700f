"""What a worker process does before its first task."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

import harness.evaluation.nested  # noqa: F401  (loads the libraries whose threads are capped)


def silence_expected_warnings() -> None:
    """Results record what these would say."""
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    warnings.filterwarnings("ignore", "(overflow|invalid value) encountered", RuntimeWarning)
    warnings.filterwarnings("ignore", "The number of unique classes")


def initialise() -> None:
    # One thread each: the pool fills the cores, and sums come out the same on any machine size.
    threadpool_limits(1)
    silence_expected_warnings()
