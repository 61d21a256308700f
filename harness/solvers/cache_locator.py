"""Lets every copy of the same solver use the same compiled code."""

from numba.core.caching import UserProvidedCacheLocator


class ByContent(UserProvidedCacheLocator):  # type: ignore[misc]
    """The cache's folder is named for the sources' content, so their path and age do not count."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return ""

    def get_source_stamp(self) -> int:
        return 0
