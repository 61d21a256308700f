"""The gate's Judgement as table rows, Markdown and JUnit XML."""

import re
from collections import Counter
from xml.etree import ElementTree

from harness.analysis.gate.verdicts import Judgement, Move
from harness.report.markdown import escaped, pipe_table

HEADINGS = ["Cell", "verdict", "what", "old", "new"]


def moved_rows(judgement: Judgement) -> list[list[str]]:
    rows = []
    for finding in judgement.findings:
        if finding.verdict != "unchanged":
            for position, move in enumerate(finding.moves or [Move("", "", "")]):
                who = ["", ""] if position else [finding.name, finding.verdict]
                rows.append([*who, move.what, move.old, move.new])
    return rows


def summary_lines(judgement: Judgement) -> list[str]:
    counts = Counter(finding.verdict for finding in judgement.findings)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    lines = [f"The gate {'passes' if judgement.passes else 'fails'}: {tally}."]
    old_method, new_method = judgement.methods
    if old_method != new_method:
        lines.append(
            f"The method changed: the reference is of method {old_method}, and this version "
            f"computes method {new_method}, so the same keys can give other numbers. CHANGELOG.md "
            "says why. To renew the reference, run this again with --update and commit it."
        )
    if judgement.slowdown:
        lines.append(_time_line(judgement))
    if judgement.versions:
        changes = ", ".join(f"{m.what} {m.old} to {m.new}" for m in judgement.versions)
        lines.append(f"Versions that differ from the reference's: {changes}.")
    return lines


def markdown(judgement: Judgement) -> str:
    text = "\n\n".join(["### svm-harness", *summary_lines(judgement)]) + "\n"
    if rows := moved_rows(judgement):
        text += "\n" + pipe_table(HEADINGS, [[*map(escaped, row)] for row in rows], len(HEADINGS))
    return text


def junit(judgement: Judgement) -> bytes:
    """A test case per Cell, and one for the time where it has a limit."""
    cases: dict[str, tuple[str, str] | None] = {
        finding.name: None
        if finding.passes
        else (finding.verdict, "\n".join(f"{m.what}: {m.old} -> {m.new}" for m in finding.moves))
        for finding in judgement.findings
    }
    if judgement.time_limit:
        cases["time"] = ("slower", _time_line(judgement)) if judgement.too_slow else None
    failures = sum(failure is not None for failure in cases.values())
    suite = ElementTree.Element(
        "testsuite", name="svm-harness", tests=str(len(cases)), failures=str(failures)
    )
    for name, failure in cases.items():
        case = ElementTree.SubElement(suite, "testcase", classname="gate", name=_printable(name))
        if failure:
            verdict, details = failure
            ElementTree.SubElement(case, "failure", message=verdict).text = _printable(details)
    ElementTree.indent(suite)
    return bytes(ElementTree.tostring(suite, "utf-8", xml_declaration=True))


def _time_line(judgement: Judgement) -> str:
    limit = f"the limit is {judgement.time_limit:g}" if judgement.time_limit else "advisory"
    return f"Time: {judgement.slowdown:.2f} times the reference's, after calibration ({limit})."


def _printable(text: str) -> str:
    """XML has no way to write most control characters."""
    return re.sub(r"[\x00-\x08\x0b-\x1f]", " ", text)
