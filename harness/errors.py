"""The errors that are a user's to act on, as opposed to bugs."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; commands show it and exit 2."""


class Infeasible(Exception):
    """The optimisation problem has no solution. That is a finding about the data, not a failure."""


def unknown(what: str, given: object, known: Iterable[str]) -> InputError:
    """An error for a name outside `known`, with the nearest name and the choices."""
    choices = sorted(known)
    by_lower = {choice.lower(): choice for choice in choices}
    near = difflib.get_close_matches(str(given).lower(), by_lower, n=1)
    hint = f" Did you mean '{by_lower[near[0]]}'?" if near else ""
    listed = ", ".join(choices[:40]) + (", ..." if len(choices) > 40 else "")
    return InputError(f"Unknown {what} '{given}'.{hint} Choose from: {listed}.")
