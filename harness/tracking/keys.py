"""Users' names as MLflow's keys, which take few characters. One bad key rejects a whole batch."""

import hashlib
import re

_LONGEST = 250


def plain(name: str) -> str:
    """Several names may have the same."""
    return re.sub(r"[^\w .-]", "_", name)[:_LONGEST]


def key_for(name: str) -> str:
    """The name itself where it is allowed. No two names have the same."""
    if plain(name) == name:
        return name
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return f"{plain(name)[: _LONGEST - len(digest) - 1]}_{digest}"
