"""Grids of numbers in ARC's colours, with the cells that differ marked."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rich.text import Text

from harness.puzzle.difference import Grid, is_cell
from harness.text import plural

_MOST_ROWS = 40
_ODD = "?"
_GUTTER = 3
_MARK = "*"
_WHITE, _BLACK = "#ffffff", "#000000"


class _Colour(NamedTuple):
    ground: str
    quiet: str
    """For a cell that is right: legible, but no distraction."""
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


def draw_grids(grids: Mapping[str, Grid], width: int, colours: str | None) -> Text:
    """Grids side by side under their names. Of two, the cells that differ are marked.

    `colours` is the terminal's colour system, as `rich` names it.
    """
    return Text("\n", no_wrap=True).join(_Drawing(grids, width, colours).lines())


class _Drawing:
    def __init__(self, grids: Mapping[str, Grid], width: int, colours: str | None) -> None:
        self._grids, self._colours = grids, colours
        first, *_ = grids.values()
        self._differing = _differing(*grids.values()) if len(grids) == 2 else set()
        self._height = max(map(len, grids.values()))
        self._breadth = max(map(_breadth, grids.values()))
        row, column = min(self._differing, default=(0, 0))
        self._rows = _around(row, _MOST_ROWS, self._height)
        self._margin = len(str(self._rows[-1])) + 3
        room = width - self._margin - _GUTTER * (len(grids) - 1)
        shown = [row for grid in grids.values() for row in grid[self._rows.start : self._rows.stop]]
        self._labels = {_label(cell) for row in shown for cell in row}
        self._columns = range(self._breadth)
        # Two columns make a cell square, and leave room for its mark. Digits can do with one,
        # and a stray 10 or -1 in a wrong answer then gets a sign, rather than crowd them out.
        self._step = max(map(len, self._labels), default=1) + 1
        is_digits = all(len(_label(cell)) == 1 for row in first for cell in row)
        if is_digits and self._width_of_all(self._columns) > room:
            self._step = 1
        if self._width_of_all(self._columns) > room:
            self._columns = _around(column, max(1, room // len(grids) // self._step), self._breadth)

    def lines(self) -> Iterator[Text]:
        grids = self._grids.values()
        yield self._line("", [Text(_heading(*each), "dim") for each in self._grids.items()])
        wrong_rows = {row for row, _ in self._differing}
        for row in self._rows:
            is_wrong = row in wrong_rows
            number = f"{'▶' if is_wrong else ' '} {row:{self._margin - 3}}"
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
        return max(len(_heading(name, grid)), self._step * min(len(columns), _breadth(grid)))

    def _width_of_all(self, columns: range) -> int:
        return sum(self._width(name, grid, columns) for name, grid in self._grids.items())

    def _shown(self, grid: Grid, row: int) -> Iterator[tuple[Any, bool]]:
        """The cells of a row, and whether each differs."""
        for column, cell in zip(
            self._columns, grid[row][self._columns.start :] if grid[row:] else (), strict=False
        ):
            yield cell, (row, column) in self._differing

    def _cells(self, grid: Grid, row: int) -> Text:
        cells = Text()
        for cell, differs in self._shown(grid, row):
            label = _label(cell) if len(_label(cell)) <= self._step else _ODD
            style = "bold reverse" if differs else ""
            if colour := _COLOURS.get(label):
                # With just 16 colours, a quiet digit would vanish into its ground.
                ink = colour.loud if self._colours == "standard" else colour.quiet
                ink = f"bold underline {colour.loud}" if differs else ink
                style = f"{ink} on {colour.ground}"
            mark = _MARK if differs and self._step > 1 else ""
            cells.append(f"{mark}{label}".rjust(self._step), style)
        return cells

    def _carets(self, grid: Grid, row: int) -> Text:
        return Text("".join("^" if differs else " " for _, differs in self._shown(grid, row)))

    def _notes(self) -> Iterator[str]:
        if count := len(self._differing):
            mark = _MARK if self._step > 1 else "underlined" if self._colours else "^"
            yield f"{plural(count, 'cell differs', 'cells differ')} ({mark})"
        if any(len(label) > self._step for label in self._labels):
            yield f"{_ODD} is not a digit"
        elif _ODD in self._labels:
            yield f"{_ODD} is not a small whole number"
        if len(self._rows) < self._height:
            yield f"showing rows {self._rows[0]} to {self._rows[-1]}"
        if len(self._columns) < self._breadth:
            yield f"showing columns {self._columns[0]} to {self._columns[-1]}"


def _differing(one: Grid, other: Grid) -> set[tuple[int, int]]:
    """A cell that only one grid has differs too. `True` and `1.0` are 1, as for the judge."""
    left, right = (
        {(y, x): [cell] for y, row in enumerate(grid) for x, cell in enumerate(row)}
        for grid in (one, other)
    )
    return {place for place in left.keys() | right.keys() if left.get(place) != right.get(place)}


def _around(position: int, most: int, total: int) -> range:
    start = max(0, min(position - most // 2, total - most))
    return range(start, min(total, start + most))


def _breadth(grid: Grid) -> int:
    return max(map(len, grid))


def _heading(name: str, grid: Grid) -> str:
    fewest, most = min(map(len, grid)), _breadth(grid)
    return f"{name} {len(grid)} × {most if fewest == most else f'{fewest} to {most}'}"


def _label(cell: object) -> str:
    """One odd cell must not widen all the others, so it gets a sign."""
    return f"{cell:.0f}".replace("-0", "0") if is_cell(cell) else _ODD
