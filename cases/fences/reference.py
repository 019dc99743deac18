"""Fences: a readable solution and a generator of fields."""

from random import Random

POST = "+"
GRASS = "."

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
LONGEST_SIDE = (3, 5, 6, 8, 8, 10, 12, 16)
POSTS_IN_FIFTY = (5, 10, 10, 15, 15, 20, 30, 1)
LARGEST_FIELDS = ((24, 25), (5, 120), (120, 5))


def between_posts(line: str, at: int) -> bool:
    """Tell whether a row or a column has a post on each side of a place."""
    return POST in line[:at] and POST in line[at + 1 :]


def mark(field: list[str], y: int, x: int) -> str:
    """Return what a cell shows once the wire is strung."""
    across = between_posts(field[y], x)
    down = between_posts("".join(row[x] for row in field), y)
    if field[y][x] == POST or (across and down):
        return "+"
    if across:
        return "-"
    if down:
        return "|"
    return GRASS


def solve(text: str) -> str:
    """Return the field with its fences."""
    field = text.split("\n")
    return "\n".join(
        "".join(mark(field, y, x) for x in range(len(row))) for y, row in enumerate(field)
    )


def generate(rng: Random) -> str:
    """Return a field, mostly of grass, now and then of one row or one column, and seldom large."""
    tallest, widest = rng.choice(LONGEST_SIDE), rng.choice(LONGEST_SIDE)
    if rng.random() > 0.92:
        tallest, widest = rng.choice(LARGEST_FIELDS)
    height, width = rng.randint(1, tallest), rng.randint(1, widest)
    posts = rng.choice(POSTS_IN_FIFTY)
    cells = GRASS * (50 - posts) + POST * posts
    return "\n".join("".join(rng.choice(cells) for _ in range(width)) for _ in range(height))
