"""The honour: a readable solution and a generator of cards."""

from operator import itemgetter
from random import Random

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
MOST_HOLES = (2, 3, 5, 9, 17)
STROKES = ("45", "345", "19", "123456789")


def solve(text: str) -> str:
    """Return the name of the golfer who tees off first at the next hole."""
    cards = text.split()
    for hole in range(1, len(cards[0])):
        cards.sort(key=itemgetter(hole))
    return cards[0][0]


def generate(rng: Random) -> str:
    """Return the cards of golfers who often tie, and now and then for many holes on end."""
    cards = list("ABCD"[: rng.randint(2, 4)])
    strokes = rng.choice(STROKES)
    holes = rng.randint(1, rng.choice(MOST_HOLES))
    all_tie_from = rng.choice((holes, holes, rng.randint(0, holes)))
    for hole in range(holes):
        if hole >= all_tie_from:
            strokes = rng.choice(strokes)
        cards = [card + rng.choice(strokes) for card in cards]
    return " ".join(cards)
