"""This module runs and times commands, and says what a benchmark's rows and findings are."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

PROJECT = Path(__file__).parent.parent
CORES = 2

CHECKOUT = ContextVar("checkout", default=PROJECT)
"""Commands import the harness from this folder."""

_RUNTIME_SETTINGS = "PYTHON", "NODE_"

Measure = Callable[[], float]
Unit = Literal["seconds", "MiB", "count"]


class Baseline(NamedTuple):
    name: str
    measure: Measure
    at_most: float | None = None
    """The goal is that the row's figure is at most this many times the baseline's."""


class Row(NamedTuple):
    """A row is one piece of the harness's work. The lower its figure, the better."""

    work: str
    measure: Measure
    baselines: Sequence[Baseline]
    rounds: int = 1
    unit: Unit = "seconds"


class Finding(NamedTuple):
    """This is one line of the printed table."""

    work: str
    against: str
    measured: str
    reach: str = ""
    is_met: bool | None = None


class Run(NamedTuple):
    seconds: float
    stdout: bytes
    peak_mib: float
    """This is the peak of the command's process, or of the largest that it waited for."""


def golf(root: Path, *arguments: str) -> list[str]:
    """Return the command. `-P` keeps a harness in the working folder from being the one run."""
    return [sys.executable, "-P", "-m", "harness", "-C", str(root), *arguments]


def bare_python(workspace: Path) -> str:
    """Return the same interpreter, with no packages to slow its start."""
    home = workspace / "bare"
    if not home.exists():
        run([sys.executable, "-m", "venv", "--without-pip", str(home)], workspace)
    return str(home / "bin" / "python")


def environment(workspace: Path) -> dict[str, str]:
    """Return one with a cache of its own, and no setting that would slow either side's start."""
    kept = {name: os.environ[name] for name in os.environ if not name.startswith(_RUNTIME_SETTINGS)}
    return kept | {"GOLF_CACHE_DIR": str(workspace / "cache"), "PYTHONPATH": str(CHECKOUT.get())}


def run(command: Sequence[str], workspace: Path) -> Run:
    """Run a command to its end, and end the benchmark if it fails."""
    started = time.perf_counter()
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = subprocess.Popen(
            command,
            cwd=workspace,
            env=environment(workspace),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            output = (stdout.read() + stderr.read()).decode()[-2000:]
            sys.exit(f"{' '.join(command)} failed:\n{output}")
        return Run(seconds, stdout.read(), usage.ru_maxrss / 1024)


def timing(command: Sequence[str], workspace: Path) -> Measure:
    return lambda: run(command, workspace).seconds


def warmed(measure: Measure) -> Measure:
    """Return a measure whose first use is preceded by one that is not counted, to fill caches."""
    first_time = cache(measure)

    def measure_warm() -> float:
        first_time()
        return measure()

    return measure_warm


def importing(workspace: Path, at_most: float) -> Baseline:
    """Return the baseline of a run with nothing changed: the imports that it can't do without."""
    command = [sys.executable, "-c", "import rich.table, tabulate"]
    return Baseline("importing `rich` and `tabulate`", timing(command, workspace), at_most)


def memory_bound(mib: int) -> Baseline:
    return Baseline("the bound", lambda: mib, at_most=1)


def printed_by(code: str, workspace: Path) -> float:
    """Return the figure that Python code prints, when it imports from the checkout."""
    return float(run([sys.executable, "-c", code], workspace).stdout)


def scaled(count: int, size: float) -> int:
    return max(1, round(count * size))


@contextmanager
def two_cores() -> Iterator[None]:
    """Hold the commands to two cores, so that a larger machine does not flatter the harness."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:CORES])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def side_by_side(*sides: Measure, rounds: int) -> list[float]:
    """Return each side's median. They take turns, so that a busy spell hits them all."""
    samples: list[list[float]] = [[] for _ in sides]
    turns = list(zip(sides, samples, strict=True))
    for _ in range(rounds):
        for side, own in turns:
            own.append(side())
        turns.reverse()
    return [statistics.median(own) for own in samples]


def at_most(
    work: str, against: str, ours: float, theirs: float, times: float | None, unit: Unit = "seconds"
) -> Finding:
    """Word two figures and their ratio. A goal below 1 is worded as a speed-up."""
    figures = f"({_worded(ours, unit)} against {_worded(theirs, unit)})"
    if times is not None and times < 1:
        measured = f"{theirs / ours:.2f}× faster {figures}"
        return Finding(work, against, measured, f"at least {1 / times:g}×", ours <= times * theirs)
    measured = f"{ours / theirs:.2f}× {figures}"
    if times is None:
        return Finding(work, against, measured)
    return Finding(work, against, measured, f"at most {times:g}×", ours <= times * theirs)


def _worded(figure: float, unit: Unit) -> str:
    if unit == "count":
        return f"{figure:g}"
    if unit == "MiB":
        return f"{figure:.0f} MiB"
    if figure >= 1:
        return f"{figure:.2f} s"
    return f"{figure * 1000:.3g} ms"
