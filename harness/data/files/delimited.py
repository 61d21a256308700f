"""Text with separators: CSV, TSV, and columns set apart by spaces."""

import contextlib
import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from harness.data.files.dialect import Dialect
from harness.data.files.grid import grid_tables
from harness.data.files.layout import Row, is_number
from harness.data.tables.table import Table
from harness.errors import InputError

# In order of preference. A space stands for any run of spaces and tabs.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_ANY_SEPARATOR = re.compile("[\t;|,]")


def read_delimited(
    origin: str, lines: Iterator[str], dialect: Dialect, expected: Collection[str]
) -> Iterator[Table]:
    csv.field_size_limit(2**30)  # a cell may be a whole genome
    skipped = len(list(islice(lines, dialect.skip_lines or 0)))
    sample: list[str] = []
    size = 0
    while size < 200_000 or len(sample) < 10:
        if len(sample) == 300 or (line := next(lines, None)) is None:
            break
        sample.append(line)
        size += len(line)
    separator = dialect.separator_mark
    if sample and (excel_line := re.fullmatch(r'"?sep=(.)"?\n', sample[0])):
        separator, sample[0] = separator or excel_line[1], "\n"
    separator = separator or _find_separator(sample, dialect.quote)
    rows = _rows(origin, chain(sample, lines), separator, dialect.quote, skipped)
    how = f"split at {SEPARATORS.get(separator, repr(separator))} (dataset.separator)"
    return grid_tables(origin, rows, dialect, expected, how, comma_is_likely=separator == ";")


def _rows(
    origin: str, lines: Iterable[str], separator: str, quote: str, skipped: int = 0
) -> Iterator[Row]:
    mark = "'" if quote == "single" else '"'
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:
        # Strict parsing finds a quote that never closes, but forbids padding after one that does.
        quoted = f"{mark}(?:[^{mark}]|{mark}{mark})*+{mark}"
        padded = re.compile(f"({quoted}|{mark})(?: +(?={re.escape(separator)}|$))?")
        lines = (padded.sub(r"\1", line) if mark + " " in line else line for line in lines)
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar=mark,
        quoting=csv.QUOTE_NONE if quote == "none" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} of {origin} has a quote that does not enclose a cell ({error}). "
            "Correct it, or set dataset.quote=none if quotes are ordinary characters here."
        ) from None


def _find_separator(sample: list[str], quote: str) -> str:
    """The one that cuts the lines into equally many cells, and into the cleanest cells."""
    evenness, scores = {}, {}
    for separator in SEPARATORS:
        rows = []
        with contextlib.suppress(InputError):  # a wrong separator misplaces quotes
            for _, cells in _rows("", sample, separator, quote):
                if "".join(cells).strip() and not cells[0].startswith("#"):
                    rows.append(cells)
        # On a tie the later rows decide, since titles come first.
        width, count = next(iter(Counter(map(len, rows[::-1])).most_common(1)), (0, 0))
        if width < 2:
            continue
        texts = [text for row in rows[-30:] for cell in row[:100] if (text := cell.strip())]
        clean = sum(1 if is_number(text) else -bool(_ANY_SEPARATOR.search(text)) for text in texts)
        evenness[separator] = count / len(rows)
        scores[separator] = evenness[separator] + clean / max(len(texts), 1)
    if evenness.get(" ", 0) <= max(evenness.get("\t", 0), 0.5):
        scores.pop(" ", None)
    return max(scores, key=scores.__getitem__, default=",")
