"""Values and lists as they stand in a sentence or a command."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

_MOST_LISTED = 6


def shown(value: Any) -> str:
    """A setting as a user would type it."""
    if isinstance(value, list):
        return f"[{','.join(map(shown, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{shown(each)}" for key, each in value.items()) + "}"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def amount(value: float, pattern: str = ".4g") -> str:
    """As `format` gives it, but 35,700 and 0.00002 in place of 3.57e+04 and 2e-05."""
    text = format(value, pattern)
    if pattern.endswith("%") or not 1e-7 <= abs(value) < 1e15:
        return text
    number = Decimal(round(value) if "e+" in text else text)
    return format(number, "+,f" if text.startswith("+") else ",f")


def assignments(settings: dict[str, Any]) -> list[str]:
    return [f"{key}={shown(value)}" for key, value in settings.items()]


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """As in "a, b and c", without repeats."""
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def which_datasets(names: list[str], n_in_study: int) -> str:
    if len(names) == n_in_study > _MOST_LISTED:
        return f"all {n_in_study} datasets"
    return f"{counted(len(names), 'dataset')} ({listed(names)})"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def the_baseline(name: str) -> str:
    """As in a sentence."""
    nouns = {"tree": "tree", "isolation_forest": "isolation forest"}
    return f"the {nouns.get(name, f'{name} baseline')}"


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_phrase(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{p_text(p)}"
