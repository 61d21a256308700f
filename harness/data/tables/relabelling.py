"""Labels that are one class, though spelt in several ways."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from harness.data.tables.letter_case import Case, case_key
from harness.data.tables.table import Values, some_of
from harness.data.tables.values import spelling_key
from harness.errors import InputError, unknown

# YAML and Hydra turn these words into booleans before they arrive here.
_BOOLEANS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


def renamed(labels: Values, names: Mapping[str, str]) -> Values:
    distinct = pc.unique(labels.drop_null())
    new = pa.array([names.get(text, text) for text in distinct.to_pylist()], pa.string())
    return new.take(pc.index_in(labels, distinct))


def merge_spellings(labels: Values) -> tuple[Values, list[str]]:
    """One class for labels that differ only in spacing, or as `1` and `1.0` do, with a note."""
    counts = pc.value_counts(labels.drop_null()).to_pylist()
    alike: dict[str, list[str]] = {}
    for each in sorted(counts, key=lambda each: (-each["counts"], each["values"])):
        alike.setdefault(_class_key(each["values"]), []).append(each["values"])
    merged = [texts for texts in alike.values() if len(texts) > 1]
    if not merged:
        return labels, []
    names = {text: _tidy(texts[0]) for texts in merged for text in texts}
    shown = "; ".join(map(some_of, merged[:5]))
    return renamed(labels, names), [f"These spellings of a label are read as one class: {shown}."]


def _tidy(label: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFC", label).replace("\u200b", "").split())
    return re.sub(r"^([-+]?\d+)[.,]0{1,2}$|^([-+]?\d+)\.0+$", r"\1\2", spaced)


def _class_key(label: str) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", _tidy(label))  # `1 2` is not `12`


def relabel(
    labels: Values, given: Mapping[Any, Any], case: Case
) -> tuple[Values, set[str], list[str]]:
    """Applies `dataset.relabel`, and gives the new names too.

    All labels are renamed at once, so two can be swapped. `YES` follows `yes` unless it is named.
    """
    present = pc.unique(labels.drop_null()).to_pylist()
    names: dict[str, str] = {}
    for old, new in given.items():
        if not isinstance(new, str | int | float) or new == "":
            raise InputError(f"dataset.relabel must give '{old}' one new name, not {new!r}.")
        if not (found := spellings_of(old, present) or in_any_case(old, present, case)):
            raise InputError(f"dataset.relabel: {unknown('label', old, present)}")
        names |= dict.fromkeys(found, next(iter(spellings_of(new, present)), str(new)))
    shown = ", ".join(f"'{old}' to '{new}'" for old, new in list(names.items())[:8])
    more = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
    new_names = set(names.values())
    for old, new in list(names.items()):
        for other in set(in_any_case(old, present, case)) - set(names) - new_names:
            names[other] = new
    return renamed(labels, names), new_names, [f"Relabelled {shown}{more}."]


def spellings_of(value: object, labels: list[str]) -> list[str]:
    if isinstance(value, bool):
        return [label for label in labels if label.lower() in _BOOLEANS[value]]
    key = _class_key(str(value))
    return [label for label in labels if _class_key(label) == key]


def in_any_case(value: object, labels: Collection[str], case: Case = None) -> list[str]:
    """The labels that are one with `value` but for their case."""
    key = _class_key(case_key(str(value), case))
    return [label for label in labels if _class_key(case_key(label, case)) == key]


def relabel_advice(classes: Collection[str]) -> str:
    """The key that merges the classes that look alike, ready for a shell."""
    plainest: dict[str | float, str] = {}
    names = {
        text: plainest.setdefault(spelling_key(text), text)
        for text in sorted(classes, key=lambda text: (len(text), text))
    }
    pairs = [f"{_quoted(old)}:{_quoted(new)}" for old, new in names.items() if old != new]
    return "dataset.relabel=" + shlex.quote(f"{{{','.join(pairs[:20]) or 'OLD:NEW'}}}")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
