"""Where the package's own files are, in a checkout and in an installed wheel alike."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
_ROOT = PACKAGE / "_data" if (PACKAGE / "_data").is_dir() else PACKAGE.parent
CONF = _ROOT / "conf"
EXPERIMENTS = _ROOT / "experiments"


def cache_dir() -> Path:
    """The user's cache. Everything in it can be deleted and is made again."""
    return Path(os.environ.get("HARNESS_CACHE") or platformdirs.user_cache_path("svm-harness"))
