"""Gossip: a readable solution and a generator of circles of friends."""

from random import Random
from string import ascii_lowercase


def solve(friends: str) -> str:
    """Return one right list of calls.

    Four friends can share all that they know in four calls. Each of the others calls one of the
    four twice: beforehand to tell, and afterwards to listen.
    """
    a, b, c, d, *others = list(friends)
    visits = [a + other for other in others]
    return " ".join([*visits, a + b, c + d, a + c, b + d, *visits])


def generate(rng: Random) -> str:
    """Return 4 to 26 different letters in any order."""
    unused = list(ascii_lowercase)
    count = rng.randint(4, len(unused))
    return "".join(unused.pop(rng.randrange(len(unused))) for _ in range(count))
