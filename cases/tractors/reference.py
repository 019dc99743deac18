"""Tractors: a readable solution and a generator of lanes."""

from random import Random

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
MOST_TRACTORS = (3, 6, 12, 30)


def solve(speeds: list[int]) -> int:
    """Return how many tractors never catch up with another."""
    leaders = [speeds[0]]
    for speed in speeds:
        if speed < leaders[-1]:
            leaders.append(speed)
    return len(leaders)


def generate(rng: Random) -> list[list[int]]:
    """Return speeds that fall at first, after anything from no swaps to a thorough shuffle."""
    count = rng.randint(1, rng.choice(MOST_TRACTORS))
    speeds = sorted(rng.sample(range(1, 100), count), reverse=True)
    for _ in range(rng.randint(0, count)):
        one, other = rng.randrange(count), rng.randrange(count)
        speeds[one], speeds[other] = speeds[other], speeds[one]
    return [speeds]
