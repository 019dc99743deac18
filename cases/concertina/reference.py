"""Concertina: a readable solution and a generator of strips."""

from random import Random
from string import ascii_lowercase

CREASE = "|"

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
MOST_LETTERS = (4, 8, 16, 30, 60)
LONGEST_PANEL = (2, 4, 6, 10, 20, 60)


def solve(strip: str) -> str:
    """Return the top letter at each place on the table."""
    top: dict[int, str] = {}
    place, step = 0, 1
    for mark in strip:
        if mark == CREASE:
            step = -step
        else:
            top[place] = mark
        place += step
    return "".join(top[place] for place in sorted(top))


def generate(rng: Random) -> str:
    """Return a strip whose panels may creep to the left, to the right or nowhere."""
    unused = rng.randint(1, rng.choice(MOST_LETTERS))
    longest, longest_back = rng.choice(LONGEST_PANEL), rng.choice(LONGEST_PANEL)
    panels = []
    while unused:
        length = min(unused, rng.randint(1, longest))
        panels.append("".join(rng.choice(ascii_lowercase) for _ in range(length)))
        unused -= length
        longest, longest_back = longest_back, longest
    return CREASE.join(panels)
