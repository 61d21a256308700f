"""The keys that say how a file is written. Each one left unset is worked out from the file."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from harness.errors import InputError

# A reader's Tables hold about this many cells each.
CHUNK_CELLS = 1_000_000

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class Dialect:
    format: Literal["text", "excel", "parquet", "arff", "libsvm"] | None = None
    separator: str | None = None
    decimal: Literal[".", ",", "point", "comma"] | None = None
    quote: Literal["double", "single", "none"] = "double"
    header: bool | None = None
    skip_lines: int | None = None  # lines above the header, or above the data if there is none
    encoding: str | None = None
    sheet: str | int | None = None

    keeps_empty_rows: ClassVar[bool] = False  # such as `,,,`; a blank line is never a row

    def __post_init__(self) -> None:
        mark = self.separator_mark
        if mark is not None and (len(mark) != 1 or mark in "\"'\r\n"):
            raise InputError(
                f"dataset.separator must be one character other than a quote, or tab, space, "
                f"comma or semicolon, not '{self.separator}'."
            )
        if (self.skip_lines or 0) < 0:
            raise InputError(f"dataset.skip_lines must not be negative, but is {self.skip_lines}.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"Unknown dataset.encoding '{self.encoding}'. Common ones are utf-8, utf-16, "
                "cp1252, cp1251, gb18030 and shift_jis."
            ) from None

    @property
    def separator_mark(self) -> str | None:
        return self.separator and _SEPARATOR_NAMES.get(self.separator, self.separator)

    @property
    def decimal_mark(self) -> str | None:
        return self.decimal and {"point": ".", "comma": ","}.get(self.decimal, self.decimal)


def chunk_rows(width: int) -> int:
    # A column has a fixed cost in each Table, which a handful of wide rows would not repay.
    return max(CHUNK_CELLS // max(width, 10), min(200, 10 * CHUNK_CELLS // max(width, 1)), 1)
