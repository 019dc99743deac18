"""Clink: a readable solution and a generator of tables."""

from itertools import combinations
from random import Random
from string import ascii_lowercase

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
MOST_COUPLES = (3, 4, 6, 10, 16, 26)


def solve(guests: str) -> str:
    """Return how many pairs of couples sit by turns."""
    seats = sorted((guests.index(couple), guests.rindex(couple)) for couple in set(guests))
    crossings = 0
    for (_, end), (other_start, other_end) in combinations(seats, 2):
        if other_start < end < other_end:
            crossings += 1
    return str(crossings)


def generate(rng: Random) -> str:
    """Return some couples, who take their seats one guest at a time."""
    guests: list[str] = []
    for couple in rng.sample(ascii_lowercase, rng.randint(1, rng.choice(MOST_COUPLES))):
        for _ in range(2):
            guests.insert(rng.randint(0, len(guests)), couple)
    return "".join(guests)
