"""What a page is made of. All text in these is plain: the template escapes it."""

import base64
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from harness.phrases import amount

if TYPE_CHECKING:  # a table alone must not cost the import of seaborn
    from harness.report.figures.canvas import Drawing


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    style: str = ""  # a CSS class


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str
    in_contents: bool = False


@dataclass(frozen=True)
class Code:
    kind: ClassVar[str] = "code"
    text: str


@dataclass(frozen=True)
class Value:
    """One place in a TableBlock."""

    text: str
    style: str = ""  # CSS classes
    shade: float | None = None  # from 0 to 1


@dataclass(frozen=True)
class TableBlock:
    kind: ClassVar[str] = "table"
    headings: list[str]
    rows: list[list[str | Value]]
    caption: str = ""
    n_text: int = 1  # the first columns hold text, the others numbers
    style: str = ""

    def values(self) -> list[list[Value]]:
        return [[Value(x) if isinstance(x, str) else x for x in row] for row in self.rows]

    def without_empty_columns(self) -> "TableBlock":
        kept = [i for i in range(len(self.headings)) if any(row[i].text for row in self.values())]
        rows = [[row[i] for i in kept] for row in self.rows]
        n_text = sum(i < self.n_text for i in kept)
        return TableBlock([self.headings[i] for i in kept], rows, self.caption, n_text, self.style)


@dataclass(frozen=True)
class Picture:
    kind: ClassVar[str] = "picture"
    name: str  # of its file, which is safe and without a suffix
    drawing: "Drawing"
    caption: str

    @property
    def uri(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.drawing.svg).decode()


@dataclass(frozen=True)
class Group:
    """Blocks side by side or, with a summary, folded away under it."""

    kind: ClassVar[str] = "group"
    blocks: list["Block"]
    summary: str = ""


Block: TypeAlias = Text | Heading | Code | TableBlock | Picture | Group


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)
    minor: bool = False  # listed under the Section before it

    @property
    def contents(self) -> list[Heading]:
        return [x for x in _unfolded(self.blocks) if isinstance(x, Heading) and x.in_contents]


def pictures(blocks: list[Block]) -> list[Picture]:
    return [block for block in _unfolded(blocks) if isinstance(block, Picture)]


def _unfolded(blocks: list[Block]) -> list[Block]:
    nested = (_unfolded(block.blocks) if isinstance(block, Group) else [block] for block in blocks)
    return [block for each in nested for block in each]


def named(block: Block, dataset: str) -> Block:
    """Its tables and figures say whose they are, wherever they get copied."""
    if isinstance(block, Group):
        return replace(block, blocks=[named(each, dataset) for each in block.blocks])
    if isinstance(block, Picture):
        block = replace(block, drawing=replace(block.drawing, subject=dataset))
    if isinstance(block, Picture | TableBlock):
        return replace(block, caption=" · ".join(filter(None, [dataset, block.caption])))
    return block


def number(value: float | None, pattern: str = "z.3f") -> str:
    return "" if value is None else amount(value, pattern)


def seconds_text(seconds: float) -> str:
    return f"{seconds:.3f}" if seconds < 1 else f"{seconds:,.1f}"
