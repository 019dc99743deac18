"""Pegs: a readable solution and a generator of evenings."""

from itertools import count
from random import Random

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
CHARACTERS = ("ab", "abcdefgh", "aA 01-", "".join(map(chr, range(ord(" "), ord("~") + 1))))
LONGEST_NAME = (1, 3, 3, 3, 8, 20, 100)
MOST_GUESTS_AND_VISITS = ((3, 4), (6, 8), (8, 12), (15, 20), (15, 40), (15, 40), (500, 500))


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


def invent_name(rng: Random, characters: str, longest: int, others: list[str]) -> str:
    """Return a name, which is often another guest's with one character changed."""
    if not others or rng.random() < 0.5:
        return "".join(rng.choice(characters) for _ in range(rng.randint(1, longest)))
    other = rng.choice(others)
    at = rng.randrange(len(other))
    return other[:at] + rng.choice(characters) + other[at + 1 :]


def generate(rng: Random) -> list[str]:
    """Return the visits of some guests, whose names are often alike."""
    characters, longest = rng.choice(CHARACTERS), rng.choice(LONGEST_NAME)
    most_guests, most_visits = rng.choice(MOST_GUESTS_AND_VISITS)
    guests: list[str] = []
    for _ in range(rng.randint(1, most_guests)):
        guests.append(invent_name(rng, characters, longest, guests))
    return [rng.choice(guests) for _ in range(rng.randint(1, most_visits))]
