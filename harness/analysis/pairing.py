"""Finds like things in two collections."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


def paired(
    old: Mapping[str, T], new: Mapping[str, T], likenesses: Iterable[Callable[[str, T], Hashable]]
) -> dict[str, str]:
    """From new names to old ones. Each likeness in turn pairs those that it leaves no choice."""
    partner: dict[str, str] = {}
    for likeness in likenesses:
        alike: dict[Hashable, tuple[list[str], list[str]]] = {}
        for side, things, taken in ((0, old, set(partner.values())), (1, new, set(partner))):
            for name in things.keys() - taken:
                alike.setdefault(likeness(name, things[name]), ([], []))[side].append(name)
        partner |= {b[0]: a[0] for a, b in alike.values() if len(a) == len(b) == 1}
    return partner
