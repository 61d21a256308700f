"""The keys that say how a file is written. Each one left unset is worked out from the file."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from harness.data.limits import LIMITS
from harness.errors import InputError

# A reader's Tables hold about this many cells each.
CHUNK_VALUES = 1_000_000

Format = Literal[
    "text", "excel", "parquet", "arff", "libsvm", "spss", "stata", "sas", "r", "matlab", "numpy"
]

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class Dialect:
    format: Format | None = None
    separator: str | None = None
    decimal: Literal[".", ",", "point", "comma"] | None = None
    quote: Literal["double", "single", "multiline", "none"] = "double"
    header: bool | None = None
    skip_lines: int | None = None  # lines above the header, or above the data if there is none
    skip_footer: int | None = None  # lines to ignore at the end
    transpose: bool | None = None  # the samples are in columns
    encoding: str | None = None
    sheet: str | int | None = None

    # Even `,,,` and a repeated header are rows. A blank line never is.
    keeps_every_row: ClassVar[bool] = False
    may_split_at_spaces: ClassVar[bool] = True

    def __post_init__(self) -> None:
        mark = self.separator_mark
        if mark is not None and (len(mark) != 1 or mark in "\"'\r\n"):
            raise InputError(
                f"dataset.separator must be one character other than a quote, or tab, space, "
                f"comma or semicolon, not '{self.separator}'."
            )
        for key, count in (("skip_lines", self.skip_lines), ("skip_footer", self.skip_footer)):
            if not 0 <= (count or 0) <= (most := LIMITS["rows"]):
                raise InputError(f"dataset.{key} must be from 0 to {most:,}, but is {count}.")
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
    return max(CHUNK_VALUES // max(width, 10), min(200, 10 * CHUNK_VALUES // max(width, 1)), 1)
