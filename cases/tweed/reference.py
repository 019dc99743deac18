"""Tweed: a readable solution."""

ROW_THREADS = "####....####....##..##..##..##.."
COLUMN_THREADS = ROW_THREADS * 2


def on_top(y: int, x: int) -> str:
    """Return the colour that shows where a row's thread crosses a column's."""
    if (x + y) % 4 < 2:
        return COLUMN_THREADS[x]
    return ROW_THREADS[y]


def solve() -> str:
    """Return the cloth."""
    return "\n".join(
        "".join(on_top(y, x) for x in range(len(COLUMN_THREADS))) for y in range(len(ROW_THREADS))
    )
