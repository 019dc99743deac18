"""The hole's fixed tests, which the site hands out in a new order every time."""

from random import Random

SEPARATOR = "\n"
# How many of the tests a run may have.
SIZES: list[int] = []
TESTS: list[tuple[str, str]] = []


def solve(*arguments: str) -> str:
    answers = dict(TESTS)
    return SEPARATOR.join(answers[argument] for argument in arguments if answers[argument])


def generate(rng: Random) -> list[str]:
    return [argument for argument, _ in rng.sample(TESTS, rng.choice(SIZES))]
