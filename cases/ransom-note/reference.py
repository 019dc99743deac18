"""Ransom note: a generator of notes. The answer depends on the entry, so checker.py finds it."""

from random import Random

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
COMMON_IN_CODE = "aceilnprst ()[]'\",.:=%\\"
PRINTABLE = "".join(map(chr, range(ord(" "), ord("~") + 1)))
LONGEST = (3, 10, 10, 30, 30, 60, 60, 120, 120, 2500)


def generate(rng: Random) -> str:
    """Return a note, often of so few different characters that a source runs out of them."""
    characters = rng.choice((COMMON_IN_CODE, PRINTABLE))
    chosen = [rng.choice(characters) for _ in range(rng.randint(1, 20))]
    return "".join(rng.choice(chosen) for _ in range(rng.randint(0, rng.choice(LONGEST))))
