"""This module lays out plain tables. `rich.table` would take a tenth of a cached run's time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from harness.cli.console import out
from harness.text import clip, visible

_GUTTER = 2
_MOST_CELL = 300


class TableRow(NamedTuple):
    cells: Sequence[str | Text]
    """The last cell of a short line runs on to the right. A `Text` is safe to show already."""
    style: str = ""


def number(value: int | None) -> str:
    if value is None:
        return ""
    return str(value)


def show_table(title: str, columns: Sequence[str], lines: Sequence[TableRow]) -> None:
    """Print a table without its empty columns. A heading that starts with `>` aligns right."""
    drawn = [Segment(_plain(title), Style(bold=True)), Segment.line()]
    if lines:
        heading = TableRow([column.removeprefix(">") for column in columns], "dim")
        widths = _widths(heading, lines)
        for line in heading, *lines:
            drawn += _draw(line, columns, widths)
    out.print(Segments(drawn), crop=False)


def _widths(heading: TableRow, lines: Sequence[TableRow]) -> list[int]:
    """Return the width of each column, which is 0 if it has nothing under its heading."""
    full = [line.cells for line in lines if len(line.cells) == len(heading.cells)]
    widths = []
    for name, *cells in zip(heading.cells, *full, strict=True):
        width = max((cell_len(_plain(cell)) for cell in cells), default=0)
        if width:
            width = max(width, cell_len(_plain(name)))
        widths.append(width)
    return widths


def _draw(line: TableRow, columns: Sequence[str], widths: Sequence[int]) -> Iterator[Segment]:
    """Yield a line's cells, with no spaces after the last."""
    start = written = 0
    for column, width, cell in zip(columns, widths, line.cells, strict=False):
        if not width:
            continue
        start += _GUTTER
        if text := _plain(cell):
            left = start
            if column.startswith(">"):
                left += width - cell_len(text)
            parts = [Segment(text)]
            if isinstance(cell, Text):
                parts = list(cell.render(out))
            yield Segment(" " * (left - written))
            yield from Segment.apply_style(parts, Style.parse(line.style))
            written = left + cell_len(text)
        start += width
    yield Segment.line()


def _plain(cell: str | Text) -> str:
    if isinstance(cell, Text):
        return cell.plain
    return visible(clip(cell, _MOST_CELL))
