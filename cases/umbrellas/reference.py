"""Umbrellas: a readable solution and a generator of forecasts."""

from random import Random

RAIN = "/"
DRY = "."

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
MOST_WALKS = (4, 8, 16, 30, 60)
SPELLS = (DRY, RAIN, RAIN + DRY, DRY + RAIN)


def solve(forecast: str) -> str:
    """Return how many umbrellas you buy, if you buy one whenever it rains and none is at hand."""
    here = there = 0
    for weather in forecast:
        if weather == RAIN:
            here = max(here - 1, 0)
            there += 1
        here, there = there, here
    return str(here + there)


def generate(rng: Random) -> str:
    """Return a forecast, often with spells in which it rains only one way."""
    walks = rng.randint(1, rng.choice(MOST_WALKS))
    longest_spell = rng.choice((1, 3, 10, 30))
    forecast = ""
    while len(forecast) < walks:
        forecast += rng.choice(SPELLS) * rng.randint(1, longest_spell)
    return forecast[:walks]
