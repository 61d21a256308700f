"""The errors that are a user's to act on, as opposed to bugs."""

import difflib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

WARNING = "Warning: "  # begins a note that puts the numbers in doubt
QUOTE = " For example: "  # what follows it in a note quotes the data, and is never stored
_MOST_LISTED = 50


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; commands show it and exit 2."""


class Mismatch(InputError):
    """A key does not fit one dataset. A sweep that has others skips it, with a note."""


class Infeasible(Exception):
    """The optimisation problem has no solution. That is a finding about the data, not a failure."""


class FitFailed(Exception):
    """One candidate cannot be fitted, and the others may. Any other error fails the whole Cell."""


class NotFinite(FitFailed):
    """LIBSVM's solution overflowed."""


class UnexpectedFailure(FitFailed):
    """Another library or the user's code refused a candidate. Its traceback is worth keeping."""


@contextmanager
def foreign_code() -> Iterator[None]:
    """Around a call of code that is not ours, for which ValueError means "not with this data"."""
    try:
        yield
    except (ValueError, ArithmeticError) as error:
        raise UnexpectedFailure(str(error)) from error


def note_on(subject: str, note: str) -> str:
    """`note` after the name of what it is about. A warning still begins as one."""
    return f"{WARNING * note.startswith(WARNING)}{subject}: {note.removeprefix(WARNING)}"


def without_quote(note: str) -> str:
    """As a Result keeps it, since a Result goes to MLflow and into reports that are passed on."""
    return note.partition(QUOTE)[0]


def unknown(what: str, given: object, known: Iterable[str]) -> InputError:
    """An error for a name outside `known`, with the nearest name and the choices."""
    choices = sorted(known)
    by_lower = {choice.lower(): choice for choice in choices}
    wanted = str(given).lower()
    # A key without its section, as in gamma for kernel.gamma.
    near = [name for name in by_lower if name.endswith((f".{wanted}", f"__{wanted}"))]
    near = sorted(near, key=len) or _spelt_alike(wanted, by_lower)
    hint = f" Did you mean '{by_lower[near[0]]}'?" if near else ""
    more = f" and {len(choices) - _MOST_LISTED} more" if len(choices) > _MOST_LISTED else ""
    listed = ", ".join(choices[:_MOST_LISTED]) + more
    return InputError(f"Unknown {what} '{given}'.{hint} Choose from: {listed}.")


def _spelt_alike(wanted: str, known: Iterable[str]) -> list[str]:
    """A shared section, as `dataset.` is, makes no two keys alike."""
    section = re.match(r"(\w+?(\.|__))?", wanted).group()  # type: ignore[union-attr]
    rests = [name.removeprefix(section) for name in known if name.startswith(section)]
    if not rests:
        return difflib.get_close_matches(wanted, list(known), n=1, cutoff=0.8)
    near = difflib.get_close_matches(wanted.removeprefix(section), rests, n=1, cutoff=0.66)
    return [section + rest for rest in near]
