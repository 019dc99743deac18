"""Minesweeper: a readable solution and a generator of boards."""

from random import Random

MINE = "*"
EMPTY = " "

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
LONGEST_SIDE = (1, 3, 4, 5, 5, 6, 6, 8, 8, 10, 12, 20)
MINES_IN_TEN = (1, 2, 3, 4, 5, 6, 7, 8, 8, 9)
LARGEST_BOARDS = ((30, 30), (3, 257), (120, 7))


def mines_around(board: list[str], y: int, x: int) -> int:
    """Count the mines in the 3 by 3 block around a cell, as far as it lies on the board."""
    rows = board[max(y - 1, 0) : y + 2]
    return sum(row[max(x - 1, 0) : x + 2].count(MINE) for row in rows)


def mark(board: list[str], y: int, x: int) -> str:
    """Return what a cell shows once the numbers are filled in."""
    if board[y][x] == MINE:
        return MINE
    count = mines_around(board, y, x)
    return str(count) if count else EMPTY


def solve(text: str) -> str:
    """Return the board with its numbers filled in."""
    board = text.split("\n")
    return "\n".join(
        "".join(mark(board, y, x) for x in range(len(row))) for y, row in enumerate(board)
    )


def generate(rng: Random) -> str:
    """Return a board, from nearly empty to nearly full, often of one row or one column."""
    tallest, widest = rng.choice(LONGEST_SIDE), rng.choice(LONGEST_SIDE)
    if rng.random() > 0.95:
        tallest, widest = rng.choice(LARGEST_BOARDS)
    height, width = rng.randint(1, tallest), rng.randint(1, widest)
    mines = rng.choice(MINES_IN_TEN)
    cells = EMPTY * (10 - mines) + MINE * mines
    return "\n".join("".join(rng.choice(cells) for _ in range(width)) for _ in range(height))
