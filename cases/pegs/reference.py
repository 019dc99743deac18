"""Pegs: a readable solution and a generator of evenings."""

from itertools import count
from random import Random

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
CHARACTERS = ("ab", "abcdefgh", "aA 01-", "".join(map(chr, range(ord(" "), ord("~") + 1))))
MOST_VISITS = (4, 8, 12, 20, 40)


def solve(*names: str) -> str:
    """Return the peg that each visit uses."""
    peg_of: dict[str, int] = {}
    used = []
    for name in names:
        if name in peg_of:
            used.append(peg_of.pop(name))
        else:
            peg_of[name] = next(peg for peg in count(1) if peg not in peg_of.values())
            used.append(peg_of[name])
    return " ".join(map(str, used))


def generate(rng: Random) -> list[str]:
    """Return the visits of a few guests, whose names are often alike."""
    characters = rng.choice(CHARACTERS)
    guests = [
        "".join(rng.choice(characters) for _ in range(rng.randint(1, 3)))
        for _ in range(rng.randint(1, 15))
    ]
    return [rng.choice(guests) for _ in range(rng.randint(1, rng.choice(MOST_VISITS)))]
