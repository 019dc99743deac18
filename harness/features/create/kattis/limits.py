"""A package's limits become a puzzle's. Where it states none, the format says what is usual."""

import math
import re
from pathlib import Path

from harness import files
from harness.features.create.draft import Timing
from harness.features.create.kattis.data import PackageCase
from harness.features.create.kattis.metadata import Problem, contents_of
from harness.features.create.sources import inside, read_text
from harness.puzzle.cases import MOST_FILE_MIB

# The format calls these the typical system defaults.
_USUAL_MEMORY_MIB = 2048
_USUAL_OUTPUT_MIB = 8
_USUAL_SOURCE_KIB = 128

# The legacy format has no key for the time limit, so its tools keep it in one of these files.
_TIME_FILES = {
    ".timelimit": re.compile(r"^\s*(\d+(\.\d+)?)", re.MULTILINE),
    "domjudge-problem.ini": re.compile(r"^\s*timelimit\s*=\s*['\"]?(\d+(\.\d+)?)", re.MULTILINE),
}


def limits_of(package: Path, problem: Problem, cases: list[PackageCase]) -> dict[str, float]:
    """Return the puzzle's `[limits]`. It lacks `seconds` if the package states no time limit."""
    stated = problem.limits
    largest_mib = max(len(case.answer.encode()) for case in cases) / (1 << 20)
    output_mib = stated.output or max(_USUAL_OUTPUT_MIB, math.ceil(2 * largest_mib))
    limits: dict[str, float] = {
        "memory_mib": stated.memory or _USUAL_MEMORY_MIB,
        "output_kib": output_mib << 10,
        "source_kib": stated.code or _USUAL_SOURCE_KIB,
    }
    seconds = stated.time_limit or _seconds_beside(package)
    if seconds:
        limits["seconds"] = seconds
    return limits


def guesses(problem: Problem, limits: dict[str, float]) -> list[str]:
    """Return a phrase for each size that the package does not state."""
    found = []
    if problem.limits.memory is None:
        found.append(f"{limits['memory_mib']:,} MiB of memory")
    if problem.limits.output is None:
        found.append(f"{limits['output_kib'] // 1024:,} MiB of output")
    if problem.limits.code is None:
        found.append(f"{limits['source_kib']:,} KiB of source")
    return found


def timing_of(package: Path, problem: Problem) -> Timing:
    """The format derives an unstated time limit from the slowest accepted submission."""
    solutions = {}
    for program in contents_of(package / "submissions/accepted", package):
        # A program may be a folder. Like an entry, it can run here only if it is one file.
        path, *others = contents_of(program, package) or [program]
        if not others and path.suffix in (".py", ".py3") and inside(path, package).is_file():
            solutions[program.name] = files.read_bytes(path, MOST_FILE_MIB)
    limits = problem.limits
    if problem.is_legacy:
        return Timing(solutions, limits.time_multiplier)
    return Timing(solutions, limits.time_multipliers.ac_to_time_limit, limits.time_resolution)


def _seconds_beside(package: Path) -> float | None:
    for name, pattern in _TIME_FILES.items():
        if (package / name).is_file():
            found = pattern.search(read_text(package / name, package))
            if found:
                return float(found[1])
    return None
