"""Timing commands, and the shape of a finding."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).parent.parent
CORES = 2
IMPORT_BASELINE = [sys.executable, "-c", "import rich.table, tabulate"]

_RUNTIME_SETTINGS = "PYTHON", "NODE_"


class Finding(NamedTuple):
    work: str
    against: str
    measured: str
    """Both sides as measured, and their ratio."""
    reach: str = ""
    is_met: bool | None = None


class Run(NamedTuple):
    seconds: float
    stdout: bytes
    peak_mib: float
    """Of the largest process that it was, or waited for."""


def golf(root: Path, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "harness", "-C", str(root), *arguments]


def bare_python(workspace: Path) -> str:
    """The same interpreter, with no packages to slow its start."""
    home = workspace / "bare"
    if not home.exists():
        run([sys.executable, "-m", "venv", "--without-pip", str(home)], workspace)
    return str(home / "bin" / "python")


def environment(workspace: Path) -> dict[str, str]:
    """With a cache of the benchmark's own, and no setting that would slow either side's start."""
    kept = {name: os.environ[name] for name in os.environ if not name.startswith(_RUNTIME_SETTINGS)}
    return kept | {"GOLF_CACHE_DIR": str(workspace / "cache"), "PYTHONPATH": str(PROJECT)}


def run(command: Sequence[str], workspace: Path) -> Run:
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


@contextmanager
def two_cores() -> Iterator[None]:
    """The commands inherit this, so that a larger machine does not flatter the harness."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:CORES])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def side_by_side(*sides: Callable[[], float], rounds: int) -> list[float]:
    """The median of each side. They take turns, so that a busy spell hits them all."""
    samples = [[side() for side in sides] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def at_most(work: str, against: str, ours: float, theirs: float, times: float) -> Finding:
    measured = f"{ours / theirs:.2f}× as long ({_time(ours)} against {_time(theirs)})"
    return Finding(work, against, measured, f"at most {times:g}×", ours <= times * theirs)


def faster(work: str, against: str, ours: float, theirs: float, times: float) -> Finding:
    measured = f"{theirs / ours:.2f}× faster ({_time(ours)} against {_time(theirs)})"
    return Finding(work, against, measured, f"at least {times:g}×", theirs >= times * ours)


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
