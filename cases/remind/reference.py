"""Remind: a readable solution and a generator of messages."""

from random import Random
from string import ascii_lowercase

POSITIVE = ("happy", "good", "passed")
NEGATIVE = ("test", "fail", "homework")
LONGEST = 1100

# Simplest first, here and in every draw below: a failure is shrunk by shrinking the draws.
KEYWORDS = ("good", "test", "fail", "happy", "passed", "homework")
PRINTABLE = "".join(map(chr, range(ord(" "), ord("~") + 1)))
FILLERS = ("a", "the", "un", "ed", "you", "Friday", "class", "bad", "great", "exam", "passing")
SEPARATORS = ("", " ", " ", " ", ", ", "  ", "-", "_", "'", '"', "\\", "|")


def solve(text: str) -> str:
    """Return the reaction to a message."""
    message = text.lower()
    positive = any(word in message for word in POSITIVE)
    negative = any(word in message for word in NEGATIVE)
    if positive and negative:
        return "😐"
    if positive:
        return "👍"
    if negative:
        return "👎"
    return r"¯\_(ツ)_/¯"


def near_miss(rng: Random) -> str:
    """Return a keyword after one slip of the hand, which now and then leaves it whole."""
    word = rng.choice(KEYWORDS)
    at = rng.randrange(len(word))
    before, letter, after = word[:at], word[at], word[at + 1 :]
    return rng.choice(
        (
            word[:-1],
            word[1:],
            before + after,
            before + rng.choice(ascii_lowercase) + after,
            before + rng.choice(PRINTABLE) + after,
            before + letter * 2 + after,
            before + " " + letter + after,
            before + after[:1] + letter + after[1:],
            before + rng.choice(KEYWORDS)[at:],
        )
    )


def piece(rng: Random) -> str:
    """Return a keyword, a near miss, a harmless word or noise."""
    kind = rng.randrange(10)
    if kind < 4:
        return rng.choice(KEYWORDS)
    if kind < 8:
        return near_miss(rng)
    if kind < 9:
        return rng.choice(FILLERS)
    return "".join(rng.choice(PRINTABLE) for _ in range(rng.randint(1, 6)))


def recase(rng: Random, word: str) -> str:
    """Return the word as it is, capitalised, in upper case or in a mix of cases."""
    if rng.randrange(4) < 3:
        return rng.choice((word, word.capitalize(), word.upper()))
    return "".join(rng.choice((letter, letter.upper())) for letter in word)


def generate(rng: Random) -> str:
    """Return a message; each of the four reactions is common."""
    message = rng.choice(("", "", "", "", " ", '"'))
    for _ in range(rng.choice((0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 8, 12))):
        word = recase(rng, piece(rng)) + rng.choice(SEPARATORS)
        message += word * rng.choice((1, 1, 1, 1, 1, 1, 2, 3))
        if rng.random() > 0.98:
            message += rng.choice(FILLERS) * rng.randrange(LONGEST // 4)
    return message[:LONGEST]
