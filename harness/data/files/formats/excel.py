"""One sheet of a workbook."""

import fnmatch
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import openpyxl
import python_calamine as calamine
from openpyxl.utils import column_index_from_string

from harness.data.files.archives import choose_part
from harness.data.files.dialect import Dialect
from harness.data.files.opening import open_bytes
from harness.data.files.text.cell_rows import grid_tables
from harness.data.limits import check_limit
from harness.data.tables.amounts import SHARE
from harness.data.tables.table import Table, some_of

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)><[^/]')
_PER_CENT = re.compile(r'^[^"\\]*%')  # a quoted or escaped % is a mere label


def read_excel(
    origin: str, path: Path, dialect: Dialect, expected: Collection[str]
) -> Iterator[Table]:
    with open_bytes(path) as file:
        if zipfile.is_zipfile(file):
            _check_size(origin, zipfile.ZipFile(file))
        file.seek(0)
        workbook = calamine.CalamineWorkbook.from_filelike(file)
    sheet = _choose_sheet(workbook, dialect.sheet)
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

    first, units = next(tables(".")), {}
    if first.lines is not None and len(first):
        _fill_merged(grid, sheet, first.lines[0] - first_line)
        shares = _percentages(path, sheet, int(first.lines[0]))
        units = {name: SHARE for k, name in enumerate(first.names) if k in shares}
    notes = () if chosen else (f"The file was {how}.",)
    # Number cells take the mark of the numbers that were typed as text, or 1.234 would be 1234.
    for table in tables(first.decimal or "."):
        yield replace(table, units=units, notes=(*notes, *table.notes))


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
    """A sheet is loaded as the rectangle of its values, which one far-off value can make huge."""
    for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        width = height = 0
        with archive.open(name) as sheet:
            while block := sheet.read(2**24):
                cells = _FILLED_CELL.findall(block)
                for letters in {letters for letters, _ in cells}:
                    width = max(width, column_index_from_string(letters.decode()))
                height = max(height, int(cells[-1][1]) if cells else 0)
        subject = f"A sheet of {origin}, with values up to column {width:,} and row {height:,},"
        check_limit("cells", width * height, subject, "Delete what is no data.")


def _percentages(path: Path, sheet: calamine.CalamineSheet, first_line: int) -> set[int]:
    """The positions of the columns that are shown in per cent. Calamine reads no formats."""
    # openpyxl opens xlsx alone, and not all of those that calamine does.
    with open_bytes(path) as file, warnings.catch_warnings(action="ignore"), suppress(Exception):
        formats = openpyxl.load_workbook(file, read_only=True, data_only=True)[sheet.name]
        left = (sheet.start or (0, 0))[1] + 1
        rows = formats.iter_rows(first_line, first_line + 100, left, left + sheet.width - 1)
        cells = (cell for row in rows for cell in row if isinstance(cell.value, int | float))
        return {cell.column - left for cell in cells if _PER_CENT.search(cell.number_format)}
    return set()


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
