"""These functions describe grids of numbers, for whatever draws them."""

from harness.puzzle.difference import Grid, is_cell

ODD_CELL = "?"


def differing(one: Grid, other: Grid) -> set[tuple[int, int]]:
    """Return the cells that differ, or that only one grid has. `True` and `1.0` are 1."""
    left, right = (
        {(y, x): [cell] for y, row in enumerate(grid) for x, cell in enumerate(row)}
        for grid in (one, other)
    )
    return {place for place in left.keys() | right.keys() if left.get(place) != right.get(place)}


def breadth(grid: Grid) -> int:
    return max(map(len, grid))


def grid_heading(name: str, grid: Grid) -> str:
    fewest, most = min(map(len, grid)), breadth(grid)
    if fewest == most:
        return f"{name} {len(grid)} × {most}"
    return f"{name} {len(grid)} × {fewest} to {most}"


def cell_label(cell: object) -> str:
    """Write a cell. An odd one gets a sign, so that it does not widen all the others."""
    if not is_cell(cell):
        return ODD_CELL
    return f"{cell:.0f}".replace("-0", "0")
