"""This module draws grids of numbers in ARC's colours, and marks the cells that differ."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rich.text import Text

from harness.pages.grids import ODD_CELL, breadth, cell_label, differing, grid_heading
from harness.puzzle.difference import Grid
from harness.text import plural

_MOST_ROWS = 40
_GUTTER = 3
_MARK = "*"
_WHITE, _BLACK = "#ffffff", "#000000"


class _Colour(NamedTuple):
    ground: str
    quiet: str
    """This ink is for a cell that is right. It is legible, but no distraction."""
    loud: str


_COLOURS = {
    "0": _Colour("#000000", "#585858", _WHITE),
    "1": _Colour("#005fd7", "#5f87ff", _WHITE),
    "2": _Colour("#d70000", "#870000", _WHITE),
    "3": _Colour("#00d75f", "#00875f", _BLACK),
    "4": _Colour("#ffd700", "#af8700", _BLACK),
    "5": _Colour("#a8a8a8", "#767676", _BLACK),
    "6": _Colour("#d700af", "#87005f", _WHITE),
    "7": _Colour("#ff8700", "#af5f00", _BLACK),
    "8": _Colour("#87d7ff", "#5f87af", _BLACK),
    "9": _Colour("#870000", "#af5f5f", _WHITE),
}


def draw_grids(
    grids: Mapping[str, Grid], width: int, colours: str | None, most_rows: int = _MOST_ROWS
) -> Text:
    """Draw grids side by side under their names. Of two, the cells that differ are marked.

    `colours` is the terminal's colour system, as `rich` names it.
    """
    return Text("\n", no_wrap=True).join(_Drawing(grids, width, colours, most_rows).lines())


class _Drawing:
    def __init__(
        self, grids: Mapping[str, Grid], width: int, colours: str | None, most_rows: int
    ) -> None:
        self._grids, self._colours = grids, colours
        first, *_ = grids.values()
        self._differing: set[tuple[int, int]] = set()
        if len(grids) == 2:
            self._differing = differing(*grids.values())
        self._height = max(map(len, grids.values()))
        self._breadth = max(map(breadth, grids.values()))
        row, column = min(self._differing, default=(0, 0))
        self._rows = _around(row, most_rows, self._height)
        self._margin = len(str(self._rows[-1])) + 3
        room = width - self._margin - _GUTTER * (len(grids) - 1)
        shown = [row for grid in grids.values() for row in grid[self._rows.start : self._rows.stop]]
        self._labels = {cell_label(cell) for row in shown for cell in row}
        self._columns = range(self._breadth)
        # Two columns make a cell square, and leave room for its mark. Digits can do with one,
        # and a stray 10 or -1 in a wrong answer then gets a sign, rather than crowd them out.
        self._step = max(map(len, self._labels), default=1) + 1
        is_digits = all(len(cell_label(cell)) == 1 for row in first for cell in row)
        if is_digits and self._width_of_all(self._columns) > room:
            self._step = 1
        if self._width_of_all(self._columns) > room:
            self._columns = _around(column, max(1, room // len(grids) // self._step), self._breadth)

    def lines(self) -> Iterator[Text]:
        grids = self._grids.values()
        yield self._line("", [Text(grid_heading(*each), "dim") for each in self._grids.items()])
        wrong_rows = {row for row, _ in self._differing}
        for row in self._rows:
            is_wrong = row in wrong_rows
            pointer = " "
            if is_wrong:
                pointer = "▶"
            number = f"{pointer} {row:{self._margin - 3}}"
            yield self._line(number, [self._cells(grid, row) for grid in grids])
            if is_wrong and self._step == 1 and not self._colours:
                yield self._line("", [self._carets(grid, row) for grid in grids])
        for note in self._notes():
            yield self._line("", [Text(note, "dim")])

    def _line(self, number: str, parts: list[Text]) -> Text:
        line = Text.assemble((number.ljust(self._margin), "dim"))
        for (name, grid), part in zip(self._grids.items(), parts, strict=False):
            line += part
            if part is not parts[-1]:
                line.append(" " * (self._width(name, grid, self._columns) + _GUTTER - len(part)))
        return line

    def _width(self, name: str, grid: Grid, columns: range) -> int:
        return max(len(grid_heading(name, grid)), self._step * min(len(columns), breadth(grid)))

    def _width_of_all(self, columns: range) -> int:
        return sum(self._width(name, grid, columns) for name, grid in self._grids.items())

    def _shown(self, grid: Grid, row: int) -> Iterator[tuple[Any, bool]]:
        """Yield each cell of a row that is in view, and whether it differs."""
        if row < len(grid):
            for column, cell in zip(self._columns, grid[row][self._columns.start :], strict=False):
                yield cell, (row, column) in self._differing

    def _cells(self, grid: Grid, row: int) -> Text:
        cells = Text()
        for cell, differs in self._shown(grid, row):
            label = cell_label(cell)
            if len(label) > self._step:
                label = ODD_CELL
            style = self._style(label, differs)
            if differs and self._step > 1:
                label = _MARK + label
            cells.append(label.rjust(self._step), style)
        return cells

    def _style(self, label: str, differs: bool) -> str:
        colour = _COLOURS.get(label)
        if colour is None and differs:
            return "bold reverse"
        if colour is None:
            return ""
        if differs:
            return f"bold underline {colour.loud} on {colour.ground}"
        if self._colours == "standard":  # With 16 colours, a quiet digit would vanish.
            return f"{colour.loud} on {colour.ground}"
        return f"{colour.quiet} on {colour.ground}"

    def _carets(self, grid: Grid, row: int) -> Text:
        signs = ("^" if differs else " " for _, differs in self._shown(grid, row))
        return Text("".join(signs))

    def _mark(self) -> str:
        """Name the way in which a cell that differs is marked."""
        if self._step > 1:
            return _MARK
        if self._colours:
            return "underlined"
        return "^"

    def _notes(self) -> Iterator[str]:
        if self._differing:
            yield f"{plural(len(self._differing), 'cell differs', 'cells differ')} ({self._mark()})"
        if any(len(label) > self._step for label in self._labels):
            yield f"{ODD_CELL} is not a digit"
        elif ODD_CELL in self._labels:
            yield f"{ODD_CELL} is not a small whole number"
        if len(self._rows) < self._height:
            yield f"showing rows {self._rows[0]} to {self._rows[-1]}"
        if len(self._columns) < self._breadth:
            yield f"showing columns {self._columns[0]} to {self._columns[-1]}"


def _around(position: int, most: int, total: int) -> range:
    start = max(0, min(position - most // 2, total - most))
    return range(start, min(total, start + most))
