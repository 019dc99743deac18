"""Winner stays on: a readable solution and a generator of evenings."""

from random import Random

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
MOST_GAMES = (3, 6, 12, 30, 60)


def solve(winners: str) -> str:
    """Return who waits after the last game."""
    waiting = "3"
    for winner in winners:
        [waiting] = {"1", "2", "3"} - {winner, waiting}
    return waiting


def generate(rng: Random) -> str:
    """Return the winners of some games, each of whom was at the table."""
    winners = ""
    for _ in range(rng.randint(1, rng.choice(MOST_GAMES))):
        winners += rng.choice("123".replace(solve(winners), ""))
    return winners
