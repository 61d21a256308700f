"""One sheet of a workbook."""

import fnmatch
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import python_calamine as calamine

from harness.data.files.archives import choose_part
from harness.data.files.dialect import Dialect
from harness.data.files.opening import TOO_LARGE, open_bytes
from harness.data.files.text.cell_rows import grid_tables
from harness.data.limits import check_limit
from harness.data.tables.table import Table, some_of
from harness.errors import InputError


def read_excel(
    origin: str, path: Path, dialect: Dialect, expected: Collection[str]
) -> Iterator[Table]:
    try:
        with open_bytes(path) as file:
            if zipfile.is_zipfile(file):
                _check_size(origin, zipfile.ZipFile(file))
            file.seek(0)
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        sheet = _choose_sheet(workbook, dialect.sheet)
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{origin} is not a readable workbook ({error}).") from None
    how = f"read from sheet '{sheet.name}' (dataset.sheet; it has {some_of(workbook.sheet_names)})"
    chosen = dialect.sheet is not None or len(workbook.sheet_names) == 1
    first_line, grid = (sheet.start or (0, 0))[0] + 1, sheet.to_python()
    del grid[max(len(grid) - (dialect.skip_footer or 0), 0) :]

    def tables(decimal: str) -> Iterator[Table]:
        rows = (
            (line, [_text(value, decimal) for value in values])
            for line, values in enumerate(grid, first_line)
            if line > (dialect.skip_lines or 0)
        )
        return grid_tables(origin, rows, dialect, expected, how)

    if sheet.merged_cell_ranges and (lines := next(tables(".")).lines) is not None and len(lines):
        _fill_merged(grid, sheet, lines[0] - first_line)
    # Number cells take the mark of the numbers that were typed as text, or 1.234 would be 1234.
    found = tables(".")
    first = next(found)
    for table in tables(",") if first.decimal == "," else chain([first], found):
        yield table if chosen else replace(table, notes=(f"The file was {how}.", *table.notes))


def _fill_merged(grid: list[list[Any]], sheet: calamine.CalamineSheet, first_row: int) -> None:
    """A merged range keeps its value in its first cell. Titles and notes are left alone."""
    down, across = sheet.start or (0, 0)
    for (top, left), (bottom, right) in sorted(sheet.merged_cell_ranges or ()):
        rows, left, right = grid[top - down : bottom - down + 1], left - across, right - across
        if top - down < first_row or not rows or not 0 <= left < len(rows[0]):
            continue
        if sum(value != "" for value in rows[0]) > 1:
            for row in rows:
                row[left : right + 1] = [rows[0][left]] * len(row[left : right + 1])


def _check_size(origin: str, archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as one rectangle, which a single far-off cell can make huge."""
    size = sum(member.file_size for member in archive.infolist())
    check_limit("bytes", size, f"Decompressed, {origin}", TOO_LARGE)
    for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        with archive.open(name) as sheet:
            corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
        if corner:
            width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
            subject = f"A sheet of {origin}, which reaches cell {(corner[1] + corner[2]).decode()},"
            check_limit("cells", width * int(corner[2]), subject, "Delete what is no data.")


def _choose_sheet(
    workbook: calamine.CalamineWorkbook, given: str | int | None
) -> calamine.CalamineSheet:
    """The sheet of that name or position. Unless given, the first visible one with a table."""
    if given is None:
        for about in workbook.sheets_metadata:
            if about.visible == calamine.SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name)
                if sheet.height > 1 and sheet.width > 1:
                    return sheet
        return workbook.get_sheet_by_index(0)
    return workbook.get_sheet_by_name(choose_part("The workbook", workbook.sheet_names, given))


def _text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    return unicodedata.normalize("NFC", str(value))
