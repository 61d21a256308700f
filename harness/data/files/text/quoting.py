"""Lines as rows of fields. A quote that encloses no field must never swallow rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee

from harness.data.files.text.layout import Row
from harness.data.tables.values import is_number
from harness.errors import InputError

_MOST_REMEMBERED = 300  # lines, to tell what a row looks like


def split_lines(
    origin: str, lines: Iterable[str], separator: str, quote: str, skipped: int = 0
) -> Iterator[Row]:
    """`skipped` lines came before these."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    lines, behind = tee(chain(lines, ["\n"]))  # a quote that never closes takes the extra line
    earlier: list[list[str]] = []
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar=(mark := "'" if quote == "single" else '"'),
        quoting=csv.QUOTE_NONE if quote == "none" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
    )
    n_read = 0
    for fields in reader:
        line, taken = skipped + n_read + 1, list(islice(behind, reader.line_num - n_read))
        n_read = reader.line_num
        if len(taken) > 1 and not re.search(f"{mark} *({re.escape(separator)}|$)", taken[-1]):
            raise InputError(
                f"Line {line} of {origin} has a quote that does not enclose a cell. Correct it, or "
                "set dataset.quote=none if quotes are ordinary characters here."
            )
        if len(taken) > 1 and quote != "multiline" and _are_rows(taken, separator, fields, earlier):
            raise InputError(
                f"The quotes in lines {line} and {line + len(taken) - 1} of {origin} make one row "
                f"of {len(taken)} lines that each look like a row. Correct them, or set "
                "dataset.quote=none if quotes are ordinary characters here, or "
                "dataset.quote=multiline if they do enclose one cell."
            )
        if len(earlier) < _MOST_REMEMBERED:
            earlier.append(fields[:100])
        yield line, fields


def _are_rows(
    lines: list[str], separator: str, joined: list[str], earlier: list[list[str]]
) -> bool:
    """Whether the lines by themselves have one width, and a usual value in some column.

    `joined` is the one row that the quotes make of the lines.
    """
    plain = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE, skipinitialspace=True)
    rows = [row for row in plain if row]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width == 1 or count < 0.8 * len(rows):
        return False
    rows = [row for row in rows if len(row) == width]
    for column in range(min(width, 100)):
        values = {row[column].strip() for row in rows}
        if all(map(is_number, values)):
            return True
        known = {row[column].strip() for row in (*earlier, joined) if column < len(row)}
        # Among many lines, values that recur are evidence enough.
        if "" not in values and (values <= known or len(values) <= len(rows) / 2):
            return True
    return len(rows) > 4
