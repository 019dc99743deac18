"""This module times `score`: cold against online-judge-tools, warm, and as the work grows."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from bench import words
from bench.measure import (
    CORES,
    Baseline,
    Row,
    bare_python,
    environment,
    golf,
    importing,
    memory_bound,
    run,
    scaled,
    timing,
    warmed,
)

CASES = 300
_GROWTH = 10

# These are ten ways to reverse the words of a line, in the styles that golfers use.
PROGRAMS = [
    "print(*input().split()[::-1])",
    "print(*reversed(input().split()))",
    "print(*open(0).read().split()[::-1])",
    'print(" ".join(input().split()[::-1]))',
    'import re;print(*re.findall(r"\\w+",input())[::-1])',
    "import sys;print(*sys.stdin.read().split()[::-1])",
    "r=[]\nfor w in input().split():r=[w]+r\nprint(*r)",
    "f=lambda l:l and f(l[1:])+l[:1];print(*f(input().split()))",
    'l=input().split()\nwhile 1:print(l.pop(),end=" "*(l>[]))',
    "from itertools import*;print(*chain(input().split()[::-1]))",
]


def rows(workspace: Path, size: float) -> Iterator[Row]:
    usual = _repository(workspace / "usual", len(PROGRAMS), CASES)
    entries = cycle(sorted((usual / "solutions/words").iterdir()))

    def oj() -> float:
        """Time two entries and scale that up. In five rounds oj has had them all."""
        return sum(_oj(entry, usual, workspace) for entry in islice(entries, 2)) * len(PROGRAMS) / 2

    yield Row(
        f"cold `score`, {len(PROGRAMS)} programs × {CASES} cases",
        timing(words.cold_score(usual), workspace),
        [Baseline("`oj test -j2`", oj, 1 / 15), Baseline("a bare `fork` per case", _bare_forks)],
        rounds=5,
    )
    unchanged = warmed(timing(golf(usual, "score"), workspace))
    yield Row("`score`, nothing changed", unchanged, [importing(workspace, 1.5)], rounds=15)
    yield from _growth(workspace, scaled(CASES, size))


def _growth(workspace: Path, cases: int) -> Iterator[Row]:
    small = _repository(workspace / "small", len(PROGRAMS), cases)
    baseline = Baseline("a tenth of that", timing(words.cold_score(small), workspace), 11)
    for entries, its_cases in (_GROWTH * len(PROGRAMS), cases), (len(PROGRAMS), _GROWTH * cases):
        root = _repository(workspace / f"grown-{entries}", entries, its_cases)
        work = f"cold `score`, grown to {entries} programs × {its_cases:,} cases"
        yield from _time_and_memory(work, words.cold_score(root), workspace, baseline)


def _time_and_memory(
    work: str, command: list[str], workspace: Path, baseline: Baseline
) -> Iterator[Row]:
    """Yield two rows that share their runs, because those are long."""
    peaks: list[float] = []

    def seconds() -> float:
        done = run(command, workspace)
        peaks.append(done.peak_mib)
        return done.seconds

    def peak_mib() -> float:
        if not peaks:
            seconds()
        return max(peaks)

    yield Row(work, seconds, [baseline])
    yield Row(f"{work}: peak memory", peak_mib, [memory_bound(200)], unit="MiB")


def _repository(root: Path, entries: int, cases: int) -> Path:
    """Write the cases as `.in` and `.out` files, which both judges read."""
    puzzle = root / "cases/words"
    puzzle.mkdir(parents=True)
    for number, line in enumerate(words.lines(cases)):
        (puzzle / f"{number}.in").write_text(" ".join(line) + "\n")
        (puzzle / f"{number}.out").write_text(" ".join(reversed(line)) + "\n")
    words.write_entries(root, islice(cycle(PROGRAMS), entries))
    return root


def _oj(entry: Path, root: Path, workspace: Path) -> float:
    """Time `oj test` of one entry, on the same interpreter."""
    python = bare_python(workspace)
    # A note that says it has just looked for a new release keeps oj off the network.
    note = workspace / "oj-cache" / "online-judge-tools" / "pypi.json"
    note.parent.mkdir(parents=True, exist_ok=True)
    looked = {"time": int(time.time()), "version": "0"}
    note.write_text(
        json.dumps(dict.fromkeys(["online-judge-tools", "online-judge-api-client"], looked))
    )
    arguments = ["test", "-j2", "-d", str(root / "cases" / "words"), "-c", f"{python} {entry}"]
    started = time.perf_counter()
    done = subprocess.run(
        [Path(sys.executable).with_name("oj"), *arguments],
        env=environment(workspace) | {"XDG_CACHE_HOME": str(note.parent.parent)},
        capture_output=True,
        check=False,
    )
    # It takes a crash for a failure, so its verdict is no test of whether it ran them all.
    if f"{CASES} cases".encode() not in done.stdout + done.stderr:
        sys.exit(f"oj did not run: {(done.stdout + done.stderr).decode()[-2000:]}")
    return time.perf_counter() - started


def _bare_forks() -> float:
    loop = f"""
import os
for _ in range({len(PROGRAMS) * CASES // CORES}):
    if os.fork() == 0:
        os._exit(0)
    os.wait()
"""
    started = time.perf_counter()
    for process in [subprocess.Popen([sys.executable, "-c", loop]) for _ in range(CORES)]:
        process.wait()
    return time.perf_counter() - started
