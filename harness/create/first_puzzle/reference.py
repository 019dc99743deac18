"""A readable solution, and a generator of legal inputs."""

from random import Random
from string import ascii_lowercase


def solve(text: str) -> str:
    """Return the right output for an input. Neither has a final newline."""
    return " ".join(reversed(text.split(" ")))


def generate(rng: Random) -> str:
    """Return an input. Draw only from `rng`, and put the simplest choice first."""
    return " ".join(word(rng) for _ in range(rng.randint(1, 8)))


def word(rng: Random) -> str:
    return "".join(rng.choices(ascii_lowercase, k=rng.randint(1, 6)))
