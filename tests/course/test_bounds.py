"""Each statement bounds its input, the shared cases reach the bounds, and the generator nearly."""

from functools import cache
from random import Random

import pytest

from tests.course.support import PUZZLES, reference, shared_inputs, statement

DRAWS = 2000


def length(given):
    return [len(given)]


def lengths(given):
    return [len(part) for part in given]


def codes(given):
    return [ord(character) for character in "".join(given)]


def rows(text):
    return length(text.split("\n"))


def columns(text):
    return lengths(text.split("\n"))


def cells(text):
    return length(text.replace("\n", ""))


LETTERS = "`a` to `z`", codes, ord("a"), ord("z")
PRINTABLE = "space to `~`", codes, ord(" "), ord("~")

# A bound is the statement's words, what they measure in an input, its least and its most.
BOUNDS = {
    "clink": [("1 to 26 couples", lambda guests: length(set(guests)), 1, 26), LETTERS],
    "concertina": [
        ("1 to 60 letters", lambda strip: length(strip.replace("|", "")), 1, 60),
        ("`a` to `z`", lambda strip: codes(strip.replace("|", "")), ord("a"), ord("z")),
    ],
    "fences": [
        ("1 to 120 rows", rows, 1, 120),
        ("1 to 120 columns", columns, 1, 120),
        ("at most 600 cells", cells, 1, 600),
    ],
    "gossip": [("4 to 26 different letters", length, 4, 26), LETTERS],
    "honour": [
        ("2 to 4 golfers", lambda cards: length(cards.split()), 2, 4),
        ("1 to 17 holes", lambda cards: length(cards.split()[0][1:]), 1, 17),
        ("digit from 1 to 9", lambda cards: map(int, filter(str.isdigit, cards)), 1, 9),
    ],
    "minesweeper": [
        ("1 to 120 rows", rows, 1, 120),
        ("1 to 257 columns", columns, 1, 257),
        ("at most 900 cells", cells, 1, 900),
    ],
    "pegs": [
        ("1 to 500 arguments", length, 1, 500),
        ("1 to 100 characters", lengths, 1, 100),
        PRINTABLE,
    ],
    "ransom-note": [("0 to 2,500 characters", length, 0, 2500), PRINTABLE],
    "remind": [("0 to 1,100 characters", length, 0, 1100), PRINTABLE],
    "top-up": [
        ("1 to 9 glasses", lambda args: length(args[0]), 1, 9),
        ("from 0 to 999", lambda args: args[0], 0, 999),
        ("from 0 to 999", lambda args: args[1:], 0, 999),
    ],
    "tractors": [
        ("1 to 30 top speeds", lengths, 1, 30),
        ("from 1 to 99", lambda args: args[0], 1, 99),
    ],
    "umbrellas": [("1 to 60 walks", length, 1, 60)],
    "winner-stays": [("1 to 60 digits", length, 1, 60)],
    "wordenticons": [("1 to 120 letters", length, 1, 120), LETTERS],
}


@cache
def generated_inputs(puzzle):
    generate = reference(puzzle)["generate"]
    return [generate(Random(seed)) for seed in range(DRAWS)]


def extent(inputs, measure):
    values = [value for given in inputs for value in measure(given)]
    return min(values), max(values)


def test_every_puzzle_with_input_has_bounds():
    assert sorted(BOUNDS) == [puzzle for puzzle in PUZZLES if shared_inputs(puzzle)]


@pytest.mark.parametrize("puzzle", BOUNDS)
def test_the_shared_cases_reach_each_bound_of_the_statement(puzzle):
    for words, measure, least, most in BOUNDS[puzzle]:
        assert words in statement(puzzle)
        assert extent(shared_inputs(puzzle), measure) == (least, most), words


@pytest.mark.parametrize("puzzle", BOUNDS)
def test_the_generator_covers_the_range_and_stays_within_it(puzzle):
    for words, measure, least, most in BOUNDS[puzzle]:
        lowest, highest = extent(generated_inputs(puzzle), measure)
        assert lowest == least, words
        assert most - (most - least) / 10 <= highest <= most, words
