"""Top-up: a readable solution and a generator of rounds."""

from random import Random

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
MOST = (3, 9, 30, 99, 999)


def solve(glasses: list[int], jug: int) -> list[float]:
    """Return what each glass holds once the jug is empty."""
    sharing = sorted(glasses)
    # A glass that is above the level which the sharers would reach gets nothing.
    while sharing[-1] * len(sharing) > sum(sharing) + jug:
        sharing.pop()
    level = (sum(sharing) + jug) / len(sharing)
    return [max(glass, level) for glass in glasses]


def amount(rng: Random, most: int) -> int:
    """Return from nothing to the most, and each of those two fairly often."""
    return rng.choices((0, rng.randint(0, most), most), weights=(1, 18, 1))[0]


def generate(rng: Random) -> list[object]:
    """Return glasses, often some alike, and a jug that holds from nothing to plenty."""
    most = rng.choice(MOST)
    glasses = [amount(rng, most) for _ in range(rng.randint(1, 9))]
    return [glasses, amount(rng, rng.choice((most, most, *MOST)))]
