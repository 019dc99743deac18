"""What the other kinds of puzzle cost, beside text on standard input compared exactly."""

import json
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench.measure import Finding, at_most, golf, run, side_by_side
from harness import Compare

_CASES = 300
_ENTRIES = 4
_USUAL_LINES = 10_000
_SOURCES = {
    ("input", "program"): "import sys;print(*input().split()[::-1])",
    ("argv", "program"): "import sys;print(*sys.argv[:0:-1])",
    ("input", "function"): "lambda s:' '.join(s.split()[::-1])",
}
_CHECKER = """\
def check(given, expected, output, source):
    return None if output.split()[::-1] == given.split() else "those are not the words"
"""
_COMPARISONS = {
    "trailing space": Compare("trailing"),
    "a tolerance": Compare(tolerance=1e-6),
    "any order": Compare("trailing", any_order="\n"),
}


def findings(workspace: Path) -> Iterator[Finding]:
    scoring = partial(_scoring, workspace)
    argv, checked, plain = side_by_side(
        scoring("argv", "program"),
        scoring("input", "program", _CHECKER),
        scoring("input", "program"),
        rounds=5,
    )
    yield at_most("programs with arguments", "the same on standard input", argv, plain, 1.05)
    yield at_most("programs with a checker", "the same without", checked, plain, 1.5)
    functions = scoring("input", "function", _CHECKER), scoring("input", "function")
    checked, plain = side_by_side(*functions, rounds=7)
    yield at_most("functions with a checker", "the same without", checked, plain, 1.5)
    for name, compare in _COMPARISONS.items():
        sizes = (_comparing(compare, lines) for lines in (10 * _USUAL_LINES, _USUAL_LINES))
        large, usual = side_by_side(*sizes, rounds=7)
        # n log n at these sizes is 12.5 times.
        work = f"comparing with {name}, ten times the output"
        yield at_most(work, f"{_USUAL_LINES:,} lines", large, usual, 12.5)


def _scoring(workspace: Path, key: str, form: str, checker: str = "") -> Callable[[], float]:
    root, rng = workspace / f"{key}-{form}-{bool(checker)}", random.Random(1)
    puzzle, solutions = root / "cases/words", root / "solutions/words"
    puzzle.mkdir(parents=True)
    solutions.mkdir(parents=True)
    lines = [[f"{rng.getrandbits(20):x}" for _ in range(8)] for _ in range(_CASES)]
    cases = [
        {key: words if key == "argv" else " ".join(words), "output": " ".join(words[::-1])}
        for words in lines
    ]
    (puzzle / "cases.json").write_text(json.dumps(cases))
    if checker:
        (puzzle / "checker.py").write_text(checker)
    for number in range(_ENTRIES):
        (solutions / f"house.{number}.py").write_text(f"{_SOURCES[key, form]}#{number}")
    return lambda: run(golf(root, "score", "--strict", "--no-cache", "-j2"), workspace).seconds


def _comparing(compare: Compare, lines: int) -> Callable[[], float]:
    numbers = [number / 7 for number in range(lines)]
    expected = "\n".join(f"{number:.7f}" for number in numbers)
    if compare.any_order:
        random.Random(1).shuffle(numbers)
    actual = "".join(f"{number:.{9 if compare.tolerance else 7}f} \n" for number in numbers)

    def seconds() -> float:
        started = time.process_time()
        if not compare.same_text(expected, actual):
            raise SystemExit("the benchmark's outputs do not match")
        return time.process_time() - started

    return seconds
