"""Wordenticons: a readable solution and a generator of words."""

from random import Random
from string import ascii_lowercase

BAR = "\N{HORIZONTAL BAR}"

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
MOST_LETTERS = 120
LONGEST = (3, 3, 3, 5, 5, 5, 8, 8, 8, 12, 12, 12, 20, 20, 40, MOST_LETTERS)


def cell(row: str, column: str) -> str:
    """Return the mark where the row of one letter meets the column of another."""
    if column < row:
        return "|"
    if column > row:
        return BAR
    return " "


def solve(text: str) -> str:
    """Return the wordenticon of a word."""
    square = ["".join(cell(row, column) for column in text) for row in text]
    top = [line + line[::-1] for line in square]
    return "\n".join(top + top[::-1])


def generate(rng: Random) -> str:
    """Return a word, often with repeated letters, neighbours or both ends of the alphabet."""
    start = rng.randrange(len(ascii_lowercase) - 2)
    neighbours = ascii_lowercase[start : start + 3]
    letters = rng.choice((ascii_lowercase, ascii_lowercase, neighbours, "az", "abmnyz"))
    length = rng.randint(1, rng.choice(LONGEST))
    word = "".join(rng.choice(letters) for _ in range(length))
    ascending = "".join(sorted(word))
    palindrome = (word + word[-2::-1])[:MOST_LETTERS]
    return rng.choice((word, word, word, word, word, ascending, ascending[::-1], palindrome))
