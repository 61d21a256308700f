"""The roles that a repository declares for a dataset's columns."""

from dataclasses import replace

from harness.data.tables.roles import Roles, match_name
from harness.data.tables.table import Table, some_of
from harness.errors import InputError


def with_declared(table: Table, roles: Roles, targets: list[str], ignored: dict[str, str]) -> Table:
    """`ignored` maps columns to reasons. Of several targets, none is a feature for another."""
    found = [name for given in targets if (name := match_name(table, given))]
    if roles.target is None and len(targets) > 1:
        raise InputError(
            f"{table.origin} has several targets: {some_of(targets)}. "
            "Choose one with dataset.target."
        )
    if roles.target is None and targets and not found:
        raise InputError(
            f"{table.origin} declares the target '{targets[0]}', but its columns are "
            f"{some_of(table.names)}. Choose one with dataset.target."
        )
    reasons = dict.fromkeys(found, "another target") if len(found) > 1 else {}
    reasons |= {name: why for given, why in ignored.items() if (name := match_name(table, given))}
    target = found[0] if len(found) == 1 else None
    return replace(table, target=target, ignored=table.ignored | reasons, hint="")
