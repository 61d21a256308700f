"""The errors that are a user's to act on, as opposed to bugs."""

import difflib
from collections.abc import Iterable

WARNING = "Warning: "  # begins a note that puts the numbers in doubt
_MOST_LISTED = 50


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; commands show it and exit 2."""


class Infeasible(Exception):
    """The optimisation problem has no solution. That is a finding about the data, not a failure."""


def note_on(subject: str, note: str) -> str:
    """`note` after the name of what it is about. A warning still begins as one."""
    return f"{WARNING * note.startswith(WARNING)}{subject}: {note.removeprefix(WARNING)}"


def unknown(what: str, given: object, known: Iterable[str]) -> InputError:
    """An error for a name outside `known`, with the nearest name and the choices."""
    choices = sorted(known)
    by_lower = {choice.lower(): choice for choice in choices}
    wanted = str(given).lower()
    # A key without its section, as in gamma for kernel.gamma.
    near = [name for name in by_lower if name.endswith((f".{wanted}", f"__{wanted}"))]
    near = sorted(near, key=len) or difflib.get_close_matches(wanted, by_lower, n=1)
    hint = f" Did you mean '{by_lower[near[0]]}'?" if near else ""
    more = f" and {len(choices) - _MOST_LISTED} more" if len(choices) > _MOST_LISTED else ""
    listed = ", ".join(choices[:_MOST_LISTED]) + more
    return InputError(f"Unknown {what} '{given}'.{hint} Choose from: {listed}.")
