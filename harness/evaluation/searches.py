"""The Searches by name. Each is loaded when first needed, and outside any timing."""

from collections.abc import Callable

from harness.evaluation.search import Search, libsvm_search

SEARCHES: dict[str, Callable[[], Search]] = {"libsvm": lambda: libsvm_search}
