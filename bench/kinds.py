"""This module measures the other kinds of puzzle beside exact text on standard input."""

import random
from collections.abc import Iterator
from pathlib import Path

from bench import words
from bench.measure import Baseline, Measure, Row, printed_by, scaled, timing

_CASES = 300
_ENTRIES = 4
_USUAL_LINES = 10_000
_READS_INPUT = f"import sys;{words.PROGRAM}"
_READS_ARGUMENTS = "import sys;print(*sys.argv[:0:-1])"
_CHECKER = """\
def check(given, expected, output, source):
    if output.split()[::-1] != given.split():
        return "those are not the words"
"""
_COMPARING = """
import time
from pathlib import Path
from harness import Repository
compare = Repository(".").puzzle("words").rules.compare
expected, actual = Path("expected").read_text(), Path("actual").read_text()
started = time.process_time()
assert compare.same_text(expected, actual)
print(time.process_time() - started)
"""
_COMPARISONS = {
    "trailing space": 'whitespace = "trailing"',
    "a tolerance": "tolerance = 1e-6",
    "any order": 'whitespace = "trailing"\nany_order = "\\n"',
}


def rows(workspace: Path, size: float) -> Iterator[Row]:
    def scoring(name: str, source: str, checker: str = "") -> Measure:
        root = workspace / name
        puzzle = words.write_cases(root, _CASES, as_arguments=source == _READS_ARGUMENTS)
        if checker:
            (puzzle / "checker.py").write_text(checker)
        words.write_entries(root, [source] * scaled(_ENTRIES, size))
        return timing(words.cold_score(root), workspace)

    programs = scoring("programs", _READS_INPUT)
    functions = scoring("functions", words.FUNCTION)
    yield Row(
        "programs with arguments",
        scoring("arguments", _READS_ARGUMENTS),
        [Baseline("the same on standard input", programs, 1.05)],
        rounds=5,
    )
    yield Row(
        "programs with a checker",
        scoring("checked-programs", _READS_INPUT, _CHECKER),
        [Baseline("the same without", programs, 1.5)],
        rounds=5,
    )
    yield Row(
        "functions with a checker",
        scoring("checked-functions", words.FUNCTION, _CHECKER),
        [Baseline("the same without", functions, 1.5)],
        rounds=7,
    )
    for name in _COMPARISONS:
        # At these sizes n log n is 12.5 times.
        usual = Baseline("a tenth of them", _comparing(workspace, name, _USUAL_LINES), 12.5)
        large = _comparing(workspace, name, 10 * _USUAL_LINES)
        yield Row(f"comparing {10 * _USUAL_LINES:,} lines with {name}", large, [usual], rounds=5)


def _comparing(workspace: Path, comparison: str, lines: int) -> Measure:
    settings, root = _COMPARISONS[comparison], workspace / f"{comparison}-{lines}"
    (words.write_cases(root, 1) / "puzzle.toml").write_text(f"[compare]\n{settings}")
    numbers = [number / 7 for number in range(lines)]
    (root / "expected").write_text("\n".join(f"{each:.7f}" for each in numbers))
    if "any_order" in settings:
        random.Random(1).shuffle(numbers)
    digits = 7
    if "tolerance" in settings:
        digits = 9
    (root / "actual").write_text("".join(f"{each:.{digits}f} \n" for each in numbers))
    return lambda: printed_by(_COMPARING, root)
