"""Zip archives. Workbooks and NumPy's .npz files are archives too."""

import re
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from harness.data.files.opening import TOO_LARGE, open_bytes
from harness.data.limits import check_limit
from harness.data.tables.table import some_of
from harness.errors import InputError, unknown

_HIDDEN = re.compile(r"(^|/)(__MACOSX|\.[^./])|/$")
_DOCUMENT = re.compile(r"(?i)(^|/)(readme|licen[cs]e|index$)|\.(names|md|pdf|html?|docx?)$")


def archive_format(origin: str, path: Path) -> str:
    """`excel`, `numpy`, or `zip` for an archive of other files."""
    try:
        with open_bytes(path) as file, zipfile.ZipFile(file) as archive:
            members = archive.infolist()
    except zipfile.BadZipFile as error:
        raise InputError(f"{origin} is not a whole zip archive or workbook ({error}).") from None
    size = sum(member.file_size for member in members)
    check_limit("bytes", size, f"Decompressed, {origin}", TOO_LARGE)
    names = [member.filename for member in members]
    if {"[Content_Types].xml", "mimetype"} & set(names):
        return "excel"
    return "numpy" if names and all(name.endswith(".npy") for name in names) else "zip"


def unpack(origin: str, path: Path, given: str | int | None, to: Path) -> tuple[str, bool]:
    """Writes the archive's table to a file. Returns its name, and whether `given` chose it."""
    with open_bytes(path) as file, zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not _HIDDEN.search(name)]
        names = [name for name in names if not _DOCUMENT.search(name)] or names
        if len(names) == 1 and str(given) not in (names[0], PurePosixPath(names[0]).name):
            given = None  # it is left for a workbook inside
        name = choose_part(origin, names, given)
        with archive.open(name) as member, to.open("wb") as target:
            shutil.copyfileobj(member, target)
    return name, given is not None


def choose_part(origin: str, names: Sequence[str], given: str | int | None) -> str:
    """The one of a file's tables that `dataset.sheet` gives by name or position."""
    if not names:
        raise InputError(f"{origin} holds no table.")
    if given is None:
        if len(names) > 1:
            raise InputError(f"{origin} holds {some_of(names)}. Choose one with dataset.sheet.")
        return names[0]
    found = [name for name in names if str(given) in (name, PurePosixPath(name).name)]
    if len(found) == 1:
        return found[0]
    if str(given).isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    raise unknown("dataset.sheet", given, names)
