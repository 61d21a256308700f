"""The `evaluate` command."""

import json
from typing import TYPE_CHECKING, Any

from harness.cli.model_arguments import model_parser, open_model, reading_keys
from harness.console import err, note, out, print_table, write_any_text
from harness.data.files.dialect import Dialect
from harness.phrases import counted

if TYPE_CHECKING:
    from harness.models.assessment import Assessment

_ROLES = (
    "target",
    "missing",
    "marks",
    "na_label",
    "relabel",
    "group",
    "group_pattern",
    "time",
    "day_first",
    "weight",
)
_ENDS = ("", "_low", "_high")


def main(arguments: list[str]) -> int:
    parser = model_parser("evaluate")
    parser.add_argument("--format", choices=["table", "json"], default="table")
    options = parser.parse_intermixed_args(arguments)
    write_any_text()
    with err.status("Starting"):
        from harness.cli.composition.overrides import by_label
        from harness.data.files.new_rows import read_labelled
        from harness.data.tables.roles import Roles
        from harness.models.assessment import assess
        from harness.planning.config import typed

    keys = reading_keys("evaluate", options.keys, [*_ROLES, "positive", "normal"])
    if "relabel" in keys:
        keys["relabel"] = by_label(f"dataset.relabel={keys['relabel']}", keys["relabel"])
    roles = typed({key: keys.pop(key) for key in _ROLES if key in keys}, Roles, "dataset.")
    positive, normal = keys.pop("positive", None), keys.pop("normal", None)
    dialect = typed(keys, Dialect, "dataset.")
    with err.status("Evaluating"):
        model, facts = open_model(options)
        table = read_labelled(options.file, model.columns, dialect)
        target = facts.get("target", "class")
        normal = facts.get("normal") if normal is None and target else normal
        found = assess(model, table, roles, target, positive, facts.get("weight"), normal)
    for text in found.notes:
        note(text)
    # An estimate for the other class would stand beside the wrong number.
    is_other = found.positive != facts.get("positive")
    facts = {k: v for k, v in facts.items() if k.startswith("nested_")}
    for metric in (each for each in found.scores if each.two_class and is_other):
        facts = {k: v for k, v in facts.items() if not k.startswith(f"nested_{metric.name}")}
    if options.format == "json":
        print(json.dumps(_numbers(found) | facts, indent=2))
    else:
        _print(found, facts)
    return 0


def _numbers(found: "Assessment") -> dict[str, Any]:
    numbers: dict[str, Any] = {"n_rows": found.n_rows, "positive": found.positive}
    for metric, score in found.scores.items():
        values = (score.mean, score.low, score.high)
        numbers.update(zip((metric.name + end for end in _ENDS), values, strict=True))
    return numbers


def _print(found: "Assessment", facts: dict[str, Any]) -> None:
    from harness.analysis.statistics.estimates import Interval

    positive = f"; the positive class is '{found.positive}'" if found.positive else ""
    out.print(f"{counted(found.n_rows, 'labelled row')}{positive}", style="bold")
    rows, apart = [], []
    for metric, score in found.scores.items():
        key = f"nested_{metric.name}"
        expected = (
            Interval(*(facts[key + end] for end in _ENDS), pattern=score.pattern)
            if key in facts
            else None
        )
        rows.append([metric.title, score.text(), expected.text() if expected else ""])
        if expected and (score.low > expected.high or score.high < expected.low):
            apart.append(metric.title)
    print_table(["", "these rows [95%]", "estimated by fit [95%]"], rows)
    if apart:
        out.print(
            f"The intervals of the {apart[0]} do not overlap. These rows may differ from the "
            "training data or, if they score better, be part of it."
        )
