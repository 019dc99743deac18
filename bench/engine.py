"""A cold `score` against online-judge-tools, a warm one against an import, and their growth."""

import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measure import (
    IMPORT_BASELINE,
    Finding,
    at_most,
    bare_python,
    environment,
    faster,
    golf,
    run,
    side_by_side,
)

CASES = 300
_TURNS = 5

# Ten ways to reverse the words of a line, in the styles that golfers use.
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


def findings(workspace: Path) -> Iterator[Finding]:
    usual = _repository(workspace / "usual", len(PROGRAMS), CASES)
    entries = sorted((usual / "solutions" / "words").iterdir())
    run(golf(usual, "score"), workspace)  # Fills the cache, and saves the harness's bytecode.
    # oj is far slower, so it takes a share of the entries each turn: a busy spell hits both sides.
    turns = [
        (
            _cold(usual, workspace),
            _TURNS * sum(_oj(entry, usual, workspace) for entry in entries[turn::_TURNS]),
            _bare_forks(),
        )
        for turn in range(_TURNS)
    ]
    ours, oj, forks = map(statistics.mean, zip(*turns, strict=True))
    cold = f"cold `score`, {len(PROGRAMS)} programs × {CASES} cases"
    yield faster(cold, "`oj test -j2`", ours, oj, 15)
    yield Finding(cold, "a bare `fork` per case, on 2 cores", f"{ours / forks:.2f}× as long")

    warm, imports = side_by_side(
        lambda: run(golf(usual, "score"), workspace).seconds,
        lambda: run(IMPORT_BASELINE, workspace).seconds,
        rounds=15,
    )
    yield at_most("`score`, nothing changed", "importing rich and tabulate", warm, imports, 1.5)

    after = _cold(usual, workspace)
    sizes = {"entries": (10 * len(PROGRAMS), CASES), "cases": (len(PROGRAMS), 10 * CASES)}
    for grown, size in sizes.items():
        root = _repository(workspace / grown, *size)
        large = run(golf(root, "score", "--strict", "--no-cache", "-j2"), workspace)
        before, after = after, _cold(usual, workspace)
        usual_seconds = (before + after) / 2
        yield at_most(f"ten times the {grown}", "the usual size", large.seconds, usual_seconds, 11)
        memory = f"{large.peak_mib:.0f} MiB"
        yield Finding("its peak memory", "", memory, "under 200 MiB", large.peak_mib < 200)


def _repository(root: Path, entries: int, cases: int) -> Path:
    """Its cases are `.in` and `.out` files, which both judges read."""
    puzzle, solutions = root / "cases" / "words", root / "solutions" / "words"
    puzzle.mkdir(parents=True)
    solutions.mkdir(parents=True)
    rng = random.Random(0)
    for number in range(cases):
        words = ["".join(rng.choices("abcdef", k=5)) for _ in range(rng.randint(1, 9))]
        (puzzle / f"{number}.in").write_text(" ".join(words) + "\n")
        (puzzle / f"{number}.out").write_text(" ".join(reversed(words)) + "\n")
    for number in range(entries):
        source = f"{PROGRAMS[number % len(PROGRAMS)]}#{number}"
        (solutions / f"house.{number}.py").write_text(source)
    return root


def _cold(root: Path, workspace: Path) -> float:
    command = golf(root, "score", "--strict", "--no-cache", "--require-sandbox", "-j2")
    return run(command, workspace).seconds


def _oj(entry: Path, root: Path, workspace: Path) -> float:
    """`oj test` of one entry, on the same interpreter."""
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
    loop = (
        f"import os\nfor _ in range({len(PROGRAMS) * CASES // 2}):os.fork()or os._exit(0);os.wait()"
    )
    started = time.perf_counter()
    for process in [subprocess.Popen([sys.executable, "-c", loop]) for _ in range(2)]:
        process.wait()
    return time.perf_counter() - started
