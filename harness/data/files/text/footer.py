"""Notes below a table, such as its source."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from harness.data.files.text.layout import Layout, Row, is_word
from harness.data.tables.summaries import summary_word
from harness.data.tables.values import PADDING, is_number

_MOST_LINES = 40
_MARKED = re.compile(r"[*†‡©]|\w[\w ]{0,20}:(\s|$)")  # as in `* estimated` or `Source: ...`


def without_footer(
    rows: Iterator[Row], layout: Layout, footer: list[Row], keeps_every_row: bool
) -> Iterator[Row]:
    """The rows, but for the notes among the last ones, which go into `footer`."""
    last = deque(islice(rows, _MOST_LINES))
    for row in rows:
        last.append(row)
        yield last.popleft()

    width, notes, pending = len(layout.names), set(), set()
    texts = [[text.strip(PADDING) for text in fields] for _, fields in last]
    for index in range(len(last) - 1, 0, -1):
        fields = texts[index]
        if not any(fields) or (len(fields) >= width and summary_word(fields) is not None):
            continue
        if len(fields) == width and keeps_every_row and not _has_word_for_number(fields, layout):
            break  # it may be a row to predict, whose other cells are empty
        if not _could_be_note(fields, layout):
            break
        pending.add(index)
        is_set_apart = last[index][0] > last[index - 1][0] + 1 or not any(texts[index - 1])
        if is_set_apart or _is_plainly_a_note(fields, layout):
            notes |= pending
    footer += [last[index] for index in sorted(notes)]
    yield from (row for index, row in enumerate(last) if index not in notes)


def _could_be_note(fields: list[str], layout: Layout) -> bool:
    filled = [text for text in fields if text]
    if len(layout.names) < 2 or not is_word(filled[0]):
        return False
    is_even = len(fields) >= len(layout.names) >= len(filled)
    has_numbers = any(map(is_number, filled))
    if is_even and len(filled) > 1:
        is_spread = len(filled) <= len(layout.names) / 2 and _has_word_for_number(fields, layout)
        return bool(layout.numeric and (_MARKED.match(filled[0]) or is_spread)) and not has_numbers
    return not has_numbers or _is_plainly_a_note(fields, layout)


def _is_plainly_a_note(fields: list[str], layout: Layout) -> bool:
    """As opposed to a row that was cut short, or that has only a name."""
    filled = [text for text in fields if text]
    if _MARKED.match(filled[0]) or summary_word(fields) is not None:
        return True
    if any(map(is_number, filled)):
        return False
    is_prose = len(fields) != len(layout.names) and len(filled[0].split()) > 2
    return is_prose or _has_word_for_number(fields, layout)


def _has_word_for_number(fields: list[str], layout: Layout) -> bool:
    return any(is_word(text) for column, text in enumerate(fields) if column in layout.numeric)
