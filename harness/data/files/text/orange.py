"""Orange's tables, whose header is followed by a row of types and a row of roles."""

from dataclasses import replace

from harness.data.tables.table import Table

_DISCRETE = ("d", "discrete")
_TYPES = {*_DISCRETE, "c", "continuous", "s", "string", "text", "t", "time", ""}
_LABEL = {"class", "c"}
_NO_FEATURE = {"meta", "m", "ignore", "i", "weight", "w"}


def declares_columns(types: list[str], roles: list[str]) -> bool:
    """A type may also be a list of values, and a role may come with `key=value` attributes."""
    words = {word for text in roles for word in text.split() if "=" not in word}
    if not words or not words <= _LABEL | _NO_FEATURE:
        return False
    is_unlike_data = "" in roles or len(roles) < len(types)
    return is_unlike_data and all(kind in _TYPES or " " in kind for kind in types)


def with_declarations(table: Table, types: list[str], roles: list[str]) -> Table:
    kinds = dict(zip(table.names, types, strict=False))
    words = {name: set(text.split()) for name, text in zip(table.names, roles, strict=False)}
    labels = [name for name in words if words[name] & _LABEL]
    ignored = {name: "not a feature, says the file" for name in words if words[name] & _NO_FEATURE}
    if len(labels) > 1:
        ignored |= dict.fromkeys(labels, "another target")
    return replace(
        table,
        target=labels[0] if len(labels) == 1 else None,
        categorical=frozenset(n for n, kind in kinds.items() if kind in _DISCRETE or " " in kind),
        ignored=table.ignored | ignored,
    )
