"""code.golf hands out these fixed tests in a new order every time."""

from random import Random

SEPARATOR = "\n"
# A run has one of these numbers of tests.
SIZES: list[int] = []
TESTS: list[tuple[str, str]] = []


def solve(*arguments: str) -> str:
    answers = dict(TESTS)
    return SEPARATOR.join(answers[argument] for argument in arguments if answers[argument])


def generate(rng: Random) -> list[str]:
    return [argument for argument, _ in rng.sample(TESTS, rng.choice(SIZES))]
