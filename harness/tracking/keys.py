"""Users' names as MLflow's keys and run names. One that it bars rejects a whole batch."""

import hashlib
import re

_LONGEST = 250


def plain(name: str) -> str:
    """Several names may have the same."""
    return re.sub(r"[^\w .-]", "_", name)[:_LONGEST]


def key_for(name: str) -> str:
    """The name itself where it is allowed. No two names have the same."""
    return name if plain(name) == name else _with_digest(plain(name), "_", name)


def run_name(name: str) -> str:
    """Short enough for any database. No two names have the same."""
    return name if len(name) <= _LONGEST else _with_digest(name, "…", name)


def _with_digest(start: str, mark: str, name: str) -> str:
    end = mark + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return start[: _LONGEST - len(end)] + end
