"""This module writes the puzzle that most benchmarks use: reverse the words of a line."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

from bench.measure import CORES, golf

PROGRAM = "print(*input().split()[::-1])"
FUNCTION = "lambda s:' '.join(s.split()[::-1])"
REFERENCE = """\
def solve(line):
    return " ".join(line.split()[::-1])


def generate(rng):
    return " ".join("".join(rng.choices("abcdef", k=5)) for _ in range(rng.randint(1, 9)))
"""


def lines(count: int) -> list[list[str]]:
    """Return the words of this many lines, the same ones each time."""
    rng = random.Random(0)
    return [
        ["".join(rng.choices("abcdef", k=5)) for _ in range(rng.randint(1, 9))]
        for _ in range(count)
    ]


def write_cases(root: Path, count: int, as_arguments: bool = False) -> Path:
    """Write the cases as JSON, and return the puzzle's folder."""
    cases: list[dict[str, object]] = []
    for words in lines(count):
        output = " ".join(reversed(words))
        if as_arguments:
            cases.append({"argv": words, "output": output})
        else:
            cases.append({"input": " ".join(words), "output": output})
    puzzle = root / "cases/words"
    puzzle.mkdir(parents=True)
    (puzzle / "cases.json").write_text(json.dumps(cases))
    return puzzle


def write_entries(root: Path, sources: Iterable[str]) -> list[Path]:
    """Write an entry for each source. A comment keeps any two from sharing a verdict."""
    folder = root / "solutions/words"
    folder.mkdir(parents=True)
    entries = []
    for number, source in enumerate(sources):
        entries.append(folder / f"house.{number}.py")
        entries[-1].write_text(f"{source}#{number}")
    return entries


def cold_score(root: Path) -> list[str]:
    return golf(root, "score", "--strict", "--no-cache", "--require-sandbox", f"-j{CORES}")
