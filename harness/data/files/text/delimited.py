"""Text with separators: CSV, TSV, and columns set apart by spaces."""

import contextlib
import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import chain, islice

from harness.data.files.dialect import Dialect
from harness.data.files.text.cell_rows import grid_tables
from harness.data.files.text.quoting import split_lines
from harness.data.tables.table import Table
from harness.data.tables.values import is_number
from harness.errors import InputError

# In order of preference. A space stands for any run of spaces and tabs.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_ANY_SEPARATOR = re.compile("[\t;|,]")


def read_delimited(
    origin: str, lines: Iterator[str], dialect: Dialect, expected: Collection[str]
) -> Iterator[Table]:
    csv.field_size_limit(2**30)  # a cell may be a whole genome
    skipped = len(list(islice(lines, dialect.skip_lines or 0)))
    if dialect.skip_footer:
        lines = _without_last(lines, dialect.skip_footer)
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
    separator = separator or _find_separator(sample, dialect)
    rows = split_lines(origin, chain(sample, lines), separator, dialect.quote, skipped)
    how = f"split at {SEPARATORS.get(separator, repr(separator))} (dataset.separator)"
    return grid_tables(origin, rows, dialect, expected, how, comma_is_likely=separator == ";")


def _without_last(lines: Iterator[str], count: int) -> Iterator[str]:
    held = deque(islice(lines, count))
    for line in lines:
        held.append(line)
        yield held.popleft()


def _find_separator(sample: list[str], dialect: Dialect) -> str:
    """The one that cuts the lines into equally many cells, and into the cleanest cells."""
    evenness, scores = {}, {}
    quote = "multiline" if dialect.quote == "double" else dialect.quote
    for separator in SEPARATORS:
        rows = []
        with contextlib.suppress(InputError):  # a wrong separator misplaces quotes
            for _, fields in split_lines("", sample, separator, quote):
                if "".join(fields).strip() and not fields[0].startswith("#"):
                    rows.append(fields)
        # On a tie the later rows decide, since titles come first.
        width, count = next(iter(Counter(map(len, rows[::-1])).most_common(1)), (0, 0))
        if width < 2:
            continue
        texts = [text for row in rows[-30:] for cell in row[:100] if (text := cell.strip())]
        clean = sum(1 if is_number(text) else -bool(_ANY_SEPARATOR.search(text)) for text in texts)
        evenness[separator] = count / len(rows)
        scores[separator] = evenness[separator] + clean / max(len(texts), 1)
    spaces_are_even = evenness.get(" ", 0) > max(evenness.get("\t", 0), 0.5)
    spaces_are_even &= evenness.get(" ") == max(evenness.values(), default=0)
    if not (spaces_are_even and dialect.may_split_at_spaces):
        scores.pop(" ", None)
    return max(scores, key=scores.__getitem__, default=",")
