"""How wide a table is, which the style sheet needs to know to fit it on paper."""

from rich.cells import cell_len

from harness.report.blocks import TableBlock

LONG = 22  # characters; a longer text in a text column wraps
MOST_EMS = 90  # on A4, a wider table would need type under 6 points

# In ems, as report.css prints them. The characters' widths are those of a wide font.
_CHARACTER, _PUNCTUATION, _PADDING, _WRAPPED, _UPRIGHT = 0.68, 0.38, 0.8, 11.0, 3.0


def ems(table: TableBlock) -> int:
    """The width that the table needs if only its headings and its long texts wrap, at spaces."""
    rows, width = table.values(), 0.0
    is_upright = bool({"dense", "upright"} & set(table.style.split()))
    for position, heading in enumerate(table.headings):
        is_text = position < table.n_text
        needs = [_UPRIGHT] if is_upright and not is_text else list(map(_ems, heading.split()))
        for value in (row[position] for row in rows):
            if is_text and len(value.text) > LONG:
                needs += [_WRAPPED, *(_CHARACTER * cell_len(word) for word in value.text.split())]
            else:
                needs.append(_ems(value.text))
        width += max(needs, default=0) + _PADDING
    return round(width) + 1


def _ems(text: str) -> float:
    n_narrow = sum(map(text.count, " .,[]"))
    return _PUNCTUATION * n_narrow + _CHARACTER * (cell_len(text) - n_narrow)
