"""Lines as rows of fields. A quote that encloses no field must never swallow rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from harness.data.files.text.layout import Row
from harness.data.tables.values import is_number
from harness.errors import InputError

_MOST_REMEMBERED = 300  # lines, to tell what a row looks like


def split_lines(
    origin: str,
    lines: Iterable[str],
    separator: str,
    quote: str,
    skipped: int = 0,
    allows_bare_quotes: bool = True,
) -> Iterator[Row]:
    """A bare quote, as in `"Yes" she said`, closes within its line and is ordinary text."""
    mark = "'" if quote == "single" else '"'
    enclosed = f"{mark}(?:[^{mark}]|{mark}{mark})*+{mark}"
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:
        # Strict parsing finds a quote that never closes, but forbids padding after one that does.
        padded = re.compile(f"({enclosed}|{mark})(?: +(?={re.escape(separator)}|$))?")
        lines = (padded.sub(r"\1", line) if mark + " " in line else line for line in lines)
    taken: list[str] = []  # the lines of the row being read
    earlier: list[list[str]] = []

    def recorded() -> Iterator[str]:
        for text in lines:
            taken.append(text)
            yield text

    reader = csv.reader(
        recorded(),
        delimiter=separator,
        quotechar=mark,
        quoting=csv.QUOTE_NONE if quote == "none" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        line = skipped + reader.line_num + 1
        taken.clear()
        try:
            fields = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if len(taken) > 1 or taken[0].count(mark) % 2 or not allows_bare_quotes:
                raise InputError(
                    f"Line {line} of {origin} has a quote that does not enclose a cell ({error}). "
                    "Correct it, or set dataset.quote=none if quotes are ordinary characters here."
                ) from None
            fields = _split_with_bare_quotes(taken[0], separator, mark, enclosed)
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


def _split_with_bare_quotes(line: str, separator: str, mark: str, enclosed: str) -> list[str]:
    edge = re.escape(separator)
    field = re.compile(f"{edge} *(?:({enclosed})(?={edge}|$)|([^{edge}]*))")
    found = field.findall(separator + line.removesuffix("\n"))
    return [quoted[1:-1].replace(mark * 2, mark) or plain for quoted, plain in found]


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
