"""This module makes tasks and entries like the championship's. Each task mirrors a grid."""

import json
import random
import timeit
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import NormalDist

from harness.features.create.arc import Grid

CASES = 254
MEDIAN_SECONDS = 1e-4
"""The median entry takes this long on a case."""

_SECONDS_PER_PUZZLE = 0.3
"""This is the mean at scale 1. The medal team's entries take twelve times as long."""
_SLOWEST_SHARE = 0.2
_SIDES = (3, 3, 5, 6, 7, 7, 8, 9, 10, 10, 10, 10, 11, 12, 12, 13, 14, 15, 18, 28)
# This turns a random byte into a colour, which is mostly the background.
_COLOURS = bytes(value % 10 for value in range(100)).ljust(256, b"\0")
_ENTRY = """\
def p(g):
 x={salt}
 for i in range({rounds}):x=x*31+i&65535
 return[r[::-1]for r in g]"""


def random_inputs(puzzles: int) -> Iterator[list[Grid]]:
    rng = random.Random(0)
    for number in range(puzzles):
        side = _SIDES[number % len(_SIDES)]
        yield [
            [list(rng.randbytes(side).translate(_COLOURS)) for _ in range(side)]
            for _ in range(CASES)
        ]


def write_tasks(folder: Path, inputs: Iterable[list[Grid]]) -> int:
    """Write a task for each list of grids, and return their number."""
    folder.mkdir(parents=True)
    number = 0
    for number, grids in enumerate(inputs, 1):
        cases = [{"input": grid, "output": [row[::-1] for row in grid]} for grid in grids]
        task = {"train": cases[:3], "test": cases[3:4], "arc-gen": cases[4:]}
        (folder / f"task{number:03}.json").write_text(json.dumps(task))
    return number


def write_entries(folder: Path, seconds: Sequence[float], first_salt: int = 0) -> Path:
    """Write an entry for each task, which takes this long on a case."""
    folder.mkdir(parents=True)
    for number, each in enumerate(seconds, 1):
        (folder / f"task{number:03}.py").write_text(entry(each, first_salt + number))
    return folder


def entry(seconds: float, salt: int) -> str:
    """Write a source that does a fixed amount of work. The salt keeps it out of the cache."""
    return _ENTRY.format(salt=salt, rounds=round(seconds / _round_seconds()))


@cache
def _round_seconds() -> float:
    rounds = 100_000
    source = _ENTRY.format(salt=0, rounds=rounds)
    return min(timeit.repeat("p([])", source, number=1, repeat=9)) / rounds


def team_spread(puzzles: int, scale: float) -> list[float]:
    """Return seconds per case that are log-normal, but for one task that takes a fifth of all.

    That task comes last, where it is hardest to keep every core busy.
    """
    total = scale * _SECONDS_PER_PUZZLE * puzzles / CASES
    slowest = max(MEDIAN_SECONDS, _SLOWEST_SHARE * total)
    scores = [NormalDist().inv_cdf(rank / puzzles) for rank in range(1, puzzles)]

    def others(factor: float) -> list[float]:
        return [min(MEDIAN_SECONDS * factor**score, slowest * 2 / 3) for score in scores]

    factor = 1.0
    while sum(others(factor)) < total - slowest and factor < 1000:
        factor *= 1.005
    return [*random.Random(0).sample(others(factor), len(scores)), slowest]
