"""What is said of a dataset, or of several, in three parts of falling urgency."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    # At most four short lines: the model and its score, the tree, the strongest baseline, and
    # what to type. Anything else belongs in one of the other parts.
    verdict: list[str]
    findings: list[str]  # what was chosen for the user or asked for; the console prints them too
    reasons: list[str]  # the detail behind the verdict, which only the report has
